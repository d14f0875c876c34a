#pragma once

#include <cstdint>
#include <vector>

#include "wireloom/base/output_file.h"
#include "wireloom/partition/hypergraph.h"
#include "wireloom/snn/engine/blueprint.h"

namespace wireloom::snn {

/// The neurons in groups of `size` successive ones; the last may be smaller.
struct Grouping {
  NeuronId neurons = 0;
  std::uint32_t size = 1;

  [[nodiscard]] std::uint32_t count() const { return (std::uint64_t{neurons} + size - 1) / size; }
  [[nodiscard]] NeuronId first(std::uint64_t group) const {
    return std::min<std::uint64_t>(group * size, neurons);
  }
  [[nodiscard]] NeuronId size_of(std::uint32_t group) const {
    return first(group + 1) - first(group);
  }
};

struct Indegree {
  std::uint64_t excitatory = 0;
  std::uint64_t inhibitory = 0;
};

/// The synapses onto each of `groups`, by sign. It draws them, but stores none.
std::vector<Indegree> count_indegrees(const Blueprint& blueprint, Grouping grouping,
                                      NeuronRange groups, int threads);

/// A vertex for each group, which weighs its work, and an edge for each connected pair of groups,
/// which weighs the synapses between them.
partition::Hypergraph group_graph(const Blueprint& blueprint, Grouping grouping, int threads);

/// `graph` has two pins in each net.
void write_metis_graph(OutputFile& out, const partition::Hypergraph& graph);

}  // namespace wireloom::snn
