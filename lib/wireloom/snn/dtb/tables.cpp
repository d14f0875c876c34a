#include "wireloom/snn/dtb/tables.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <numeric>

#include "wireloom/base/hash.h"
#include "wireloom/base/numbers.h"
#include "wireloom/base/resources.h"
#include "wireloom/base/threads.h"
#include "wireloom/snn/dtb/together.h"
#include "wireloom/snn/engine/bytes.h"

namespace wireloom::snn::dtb {
namespace {

namespace fs = std::filesystem;

struct RankRange {
  int first;
  int end;
};

RankRange ranks_of(std::size_t block, std::size_t blocks, int ranks) {
  const auto first = static_cast<int>(block * ranks / blocks);
  return {first, std::max(first + 1, static_cast<int>((block + 1) * ranks / blocks))};
}

struct Block {
  BlockSummary summary;
  std::vector<PopulationModel> populations;
};

void pack_layout(std::size_t index, const Block& block, ByteWriter& out) {
  out.put(index);
  out.put(block.summary.neurons);
  out.put(block.summary.synapses);
  out.put(block.summary.weight_type);
  out.put_array(block.summary.fingerprint);
  out.put(block.populations.size());
  for (const PopulationModel& population : block.populations) {
    out.put(population.id);
    out.put(population.size);
    out.put(population.left_out);
  }
}

void unpack_layout(ByteReader& in, std::vector<Block>& blocks) {
  Block& known = blocks[in.get<std::size_t>()];
  Block block{
      {in.get<NeuronId>(), in.get<std::uint64_t>(), in.get<NpyType>(), std::string(in.get_block())},
      std::vector<PopulationModel>(in.get<std::size_t>())};
  for (PopulationModel& population : block.populations) {
    population.id = in.get<int>();
    population.size = in.get<NeuronId>();
    population.left_out = in.get<NeuronId>();
    population.loaded = false;
  }
  if (known.populations.empty()) known = std::move(block);
}

class Discard final : public SynapseSink {
  void take(const SynapseBatch& /*batch*/) override {}
};

}  // namespace

int Tables::block_of(NeuronId neuron) const {
  return static_cast<int>(std::ranges::upper_bound(block_start, neuron) - block_start.begin()) - 1;
}

std::vector<std::string> find_block_files(const std::string& directory) {
  std::map<std::size_t, std::string> found;
  std::error_code error;
  for (fs::directory_iterator entry(directory, error), end; !error && entry != end;
       entry.increment(error)) {
    const std::string name = entry->path().filename();
    if (!name.starts_with("block_") || !name.ends_with(".npz")) continue;
    const auto number = parse_number<std::size_t>(name.substr(6, name.size() - 10));
    if (number && name == fmt::format("block_{}.npz", *number)) found[*number] = entry->path();
  }
  if (error) throw_file_error(directory, "read", error.value());
  if (found.empty()) {
    throw InputError({directory}, "there is no block_0.npz: name the folder that holds the tables");
  }
  std::vector<std::string> paths;
  for (auto& [number, path] : found) {
    if (number != paths.size()) {
      throw InputError({directory}, fmt::format("block_{}.npz is missing", paths.size()));
    }
    paths.push_back(std::move(path));
  }
  return paths;
}

Tables read_tables(std::span<const BlockOpener> openers, const ModelContext& context, int threads,
                   comm::Communicator& world) {
  std::vector<Block> blocks(openers.size());
  together(world, [&] {
    parallel_for(blocks.size(), threads, [&](std::size_t b, int /*worker*/) {
      const RankRange ranks = ranks_of(b, blocks.size(), world.size());
      if (world.rank() < ranks.first || world.rank() >= ranks.end) return;
      const NpzReader file = openers[b]();
      blocks[b].summary = summarise_block(file);
      require_memory(64.0 * blocks[b].summary.neurons, "the neurons of " + file.name());
      blocks[b].populations = read_populations(file);
    });
  });
  ByteWriter layout;
  for (std::size_t b = 0; b < blocks.size(); ++b) {
    const bool leads = ranks_of(b, blocks.size(), world.size()).first == world.rank();
    if (leads && world.size() > 1) pack_layout(b, blocks[b], layout);
  }
  for (const std::string& bytes : world.all_gather(layout.bytes)) {
    for (ByteReader in(bytes); !in.at_end();) unpack_layout(in, blocks);
  }

  Tables tables{
      {.dt_ms = context.dt_ms, .precision = context.precision, .keep_order = true}, {}, {0}, {}};
  Hasher hasher;
  hasher.add(context.dt_ms);
  hasher.add(context.seed);
  for (Block& block : blocks) {
    NeuronId next = tables.block_start.back();
    if (block.summary.neurons >= kNotHere - next) {
      throw UsageError(fmt::format("a network can have up to {} neurons", kNotHere - 1));
    }
    for (PopulationModel& population : block.populations) {
      population.context = context;
      population.block = static_cast<int>(tables.blocks.size());
      population.first = std::exchange(next, next + population.size);
      const auto& model =
          tables.populations.emplace_back(std::make_shared<PopulationModel>(std::move(population)));
      tables.blueprint.populations.push_back(
          {std::to_string(model->id), {model->first, next}, model});
    }
    tables.block_start.push_back(next);
    hasher.add_array(block.summary.fingerprint);
    tables.blocks.push_back(std::move(block.summary));
  }
  tables.blueprint.fingerprint = hasher.text();
  const auto block_start = std::make_shared<const std::vector<NeuronId>>(tables.block_start);
  for (int b = 0; b < std::ssize(blocks); ++b) {
    if (tables.blocks[b].synapses == 0) continue;
    tables.blueprint.synapses.push_back(
        block_synapses(openers[b], tables.blocks[b], b, block_start));
  }
  return tables;
}

Tables read_tables(std::span<const std::string> paths, const ModelContext& context, int threads,
                   comm::Communicator& world) {
  std::vector<BlockOpener> openers;
  for (const std::string& path : paths)
    openers.emplace_back([path] { return NpzReader(path, FileKind::kBrainTables); });
  return read_tables(openers, context, threads, world);
}

void check_synapses(const Tables& tables, int threads, comm::Communicator& world) {
  together(world, [&] {
    const std::vector<std::uint32_t> nowhere(tables.block_start.back(), kNotHere);
    const auto& sources = tables.blueprint.synapses;
    parallel_for(sources.size(), threads, [&](std::size_t s, int /*worker*/) {
      const NeuronId first = sources[s]->description().targets[0].first;
      const RankRange ranks = ranks_of(tables.block_of(first), tables.blocks.size(), world.size());
      if (ranks.first != world.rank()) return;
      Discard discard;
      sources[s]->list({{&first, 1}, nowhere.data()}, SynapseSource::Detail::kAll, discard);
    });
  });
}

std::vector<std::int32_t> assign_blocks(std::span<const NeuronId> block_start, int ranks) {
  std::vector<std::int32_t> owners;
  owners.reserve(block_start.back());
  for (std::size_t b = 0; b + 1 < block_start.size(); ++b) {
    const auto [first, end] = ranks_of(b, block_start.size() - 1, ranks);
    const std::uint64_t size = block_start[b + 1] - block_start[b];
    for (std::uint64_t i = 0; i < size; ++i) owners.push_back(first + i * (end - first) / size);
  }
  return owners;
}

}  // namespace wireloom::snn::dtb
