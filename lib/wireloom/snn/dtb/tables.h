#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "wireloom/comm/communicator.h"
#include "wireloom/snn/dtb/block_file.h"
#include "wireloom/snn/engine/blueprint.h"

namespace wireloom::snn::dtb {

/// A network from Digital Twin Brain's tables.
struct Tables {
  Blueprint blueprint;
  /// The blueprint's models, in its order, to change.
  std::vector<std::shared_ptr<PopulationModel>> populations;
  std::vector<NeuronId> block_start;  ///< Each block's first neuron, then the end.
  std::vector<BlockSummary> blocks;
  Recording record = {};  ///< These two are of read_directory().
  std::uint64_t seed = 1;

  [[nodiscard]] int block_of(NeuronId neuron) const;
};

/// The paths of block_0.npz, block_1.npz and so on. Throws if there is none, or a gap.
std::vector<std::string> find_block_files(const std::string& directory);

/// Reads the properties of the blocks that assign_blocks() gives this rank, and only the layout of
/// the others. Synapses are read when a simulation is built. Every rank calls it, and all fail
/// alike.
Tables read_tables(std::span<const BlockOpener> blocks, const ModelContext& context, int threads,
                   comm::Communicator& world = comm::Communicator::solo());
Tables read_tables(std::span<const std::string> paths, const ModelContext& context, int threads,
                   comm::Communicator& world = comm::Communicator::solo());

/// Reads every synapse once, so that building will meet no damage. All ranks fail alike.
void check_synapses(const Tables& tables, int threads, comm::Communicator& world);

/// Each neuron's rank: whole blocks in order, or parts of one if there are more ranks than blocks.
std::vector<std::int32_t> assign_blocks(std::span<const NeuronId> block_start, int ranks);

}  // namespace wireloom::snn::dtb
