#include "wireloom/snn/dtb/tables.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <numeric>

#include "wireloom/base/hash.h"
#include "wireloom/base/numbers.h"
#include "wireloom/base/resources.h"
#include "wireloom/base/text.h"
#include "wireloom/base/threads.h"
#include "wireloom/snn/dtb/together.h"
#include "wireloom/snn/engine/bytes.h"
#include "wireloom/snn/network/network_file.h"
#include "wireloom/snn/network/time_grid.h"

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

struct Setting {
  std::string text;
  std::optional<std::int64_t> id;
  std::string name;
  double value = 0;

  [[noreturn]] void fail(std::string_view message) const {
    throw UsageError(fmt::format("--set {}: {}", printable(text), message));
  }
};

Setting parse_setting(const std::string& text) {
  Setting setting{text, {}, text.substr(0, text.find('='))};
  const std::string_view value = std::string_view(text).substr(setting.name.size());
  const std::optional<double> number = value == "=true"    ? 1
                                       : value == "=false" ? 0
                                       : value.empty()     ? std::optional<double>()
                                                           : parse_number<double>(value.substr(1));
  if (!number) setting.fail("expected NAME=NUMBER or ID.NAME=NUMBER");
  setting.value = *number;
  if (const std::size_t dot = setting.name.find('.'); dot != std::string::npos) {
    setting.id = parse_number<std::int64_t>(setting.name.substr(0, dot));
    if (!setting.id) setting.fail("expected a population's id before the dot");
    setting.name.erase(0, dot + 1);
  }
  return setting;
}

// False if it is not a setting of the network as a whole.
bool apply_to_network(const Setting& setting, ModelContext& context, Rebase& rebase) {
  if (setting.id) return false;
  if (setting.name == "delta_t" || setting.name == "dt") {
    if (setting.value < 0.001 || !TimeGrid::is_whole_tics(setting.value)) {
      setting.fail("expected a multiple of 0.001 ms");
    }
    context.dt_ms = setting.value;
  } else if (setting.name == "overlap") {
    if (setting.value < 1 || setting.value > 1e6) setting.fail("expected 1 or more ids to a voxel");
    rebase.overlap = static_cast<int>(setting.value);
  } else if (setting.name == "allow_rebase" || setting.name == "force_rebase") {
    (setting.name == "allow_rebase" ? rebase.allow : rebase.force) = setting.value != 0;
  } else {
    return false;
  }
  return true;
}

// The settings are those of a JSON network, here one that has a single population.
Recording read_recording(const Blueprint& blueprint, std::span<const std::string> settings) {
  const std::string outline = fmt::format(
      R"({{"dt": {}, "populations": [{{"name": "tables", "size": {}, "model": "dtb"}}]}})",
      blueprint.dt_ms, blueprint.neuron_count());
  const ModelSchema schema = model_type().schema;
  Recording record =
      read_network(InputFile::from_text("the tables", outline), {&schema, 1}, settings).record;
  if (record.spikes && !record.spikes->empty()) record.spikes.reset();
  return record;
}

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
  for (const std::string& path : paths) openers.emplace_back([path] { return NpzReader(path); });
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

std::vector<std::int64_t> rebased_ids(const Tables& tables, const Rebase& rebase) {
  const int first_id = rebase.overlap == 2 ? 0 : 2;
  std::vector<std::int64_t> ids;
  std::int64_t offset = 0;
  std::int64_t largest = 0;
  for (const auto& population : tables.populations) {
    const bool starts_again = population->block > 0 && population->id == first_id &&
                              population->first == tables.block_start[population->block];
    if (starts_again && rebase.allow && (rebase.force || largest != first_id)) {
      offset = (largest + rebase.overlap) / rebase.overlap * rebase.overlap;
    }
    largest = std::max(largest, ids.emplace_back(population->id + offset));
  }
  return ids;
}

Tables read_directory(const std::string& directory, std::span<const std::string> settings,
                      ModelContext context, int threads, Monitor& monitor) {
  context.dt_ms = 1;
  Rebase rebase;
  std::vector<Setting> of_populations;
  std::vector<std::string> of_recording;
  for (const std::string& text : settings) {
    if (text.starts_with("record")) {
      of_recording.push_back(text);
      continue;
    }
    Setting setting = parse_setting(text);
    if (!apply_to_network(setting, context, rebase)) of_populations.push_back(std::move(setting));
  }
  const std::vector<std::string> paths = find_block_files(directory);
  Tables tables = read_tables(paths, context, threads);
  for (std::size_t b = 0; b < paths.size(); ++b) {
    monitor.input_read(paths[b], tables.blocks[b].fingerprint);
  }
  if (!of_recording.empty()) tables.record = read_recording(tables.blueprint, of_recording);
  const std::vector<std::int64_t> ids = rebased_ids(tables, rebase);
  for (std::size_t p = 0; p < ids.size(); ++p) {
    tables.blueprint.populations[p].name = std::to_string(ids[p]);
  }
  Hasher hasher;
  hasher.add_array(tables.blueprint.fingerprint);
  for (const Setting& setting : of_populations) {
    if (setting.id && std::ranges::find(ids, *setting.id) == ids.end()) {
      setting.fail(fmt::format("there is no population {}", *setting.id));
    }
    for (std::size_t p = 0; p < ids.size(); ++p) {
      if (setting.id.value_or(ids[p]) != ids[p]) continue;
      const std::string fault = tables.populations[p]->set(setting.name, setting.value);
      if (!fault.empty()) setting.fail(fault);
    }
    hasher.add_array(setting.text);
  }
  tables.blueprint.fingerprint = hasher.text();
  return tables;
}

}  // namespace wireloom::snn::dtb
