#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "wireloom/base/input_file.h"
#include "wireloom/comm/communicator.h"
#include "wireloom/snn/assign/group_graph.h"

namespace wireloom::snn {

/// How neurons go to ranks.
enum class Assignment : std::uint8_t {
  kEven,        ///< A share of every population.
  kEnlarge,     ///< Runs that balance excitatory and inhibitory synapses (Qu et al. 2023).
  kGraph,       ///< The multilevel partitioner, which cuts few synapses.
  kNeurons,     ///< Runs with equally many neurons.
  kSynapses,    ///< Runs with equally many incoming synapses.
  kRoundRobin,  ///< Group by group, in turn.
};

/// The rank of each neuron, for EngineOptions::owners. Every rank must call it. Without a
/// `group_size`, groups have 32 neurons, and for kGraph as many as leave 1024 groups.
std::vector<std::int32_t> assign_neurons(const Blueprint& blueprint, Assignment method,
                                         std::optional<std::uint32_t> group_size, int threads,
                                         comm::Communicator& world);

/// The same from a partition file, which has the rank of each group.
std::vector<std::int32_t> read_assignment(InputFile file, Grouping grouping, int ranks);

/// The rank of each group, by ENLARGE's rule.
std::vector<std::int32_t> enlarge_blocks(std::span<const Indegree> groups, Grouping grouping,
                                         int ranks);

}  // namespace wireloom::snn
