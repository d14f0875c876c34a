#include "wireloom/snn/gpu/device_synapses.h"

#include <algorithm>
#include <map>

#include "wireloom/base/threads.h"

namespace wireloom::snn::gpu {
namespace {

constexpr std::uint32_t kLongestRun = 512;  // So that several warps share a long row.
constexpr std::uint32_t kGpuWarps = 8192;   // About what an H100 holds at once.
constexpr double kSynapsesInAPiece = 1 << 20;

struct PlacedTable {
  const Table* table;
  std::uint32_t slot_base;
  std::uint32_t kind;
};

/// The rows of some successive sources, in the device's layout but counted from 0.
struct Piece {
  std::vector<std::uint64_t> row_starts;
  std::vector<std::uint64_t> row_sizes;
  std::vector<DeviceRun> runs;
  std::vector<std::uint32_t> words;
  std::uint64_t word_count = 0;
  std::uint64_t delay_groups = 0;
};

class Packer {
 public:
  /// Unless `copies`, it leaves out the words and only counts them.
  Packer(std::span<const PlacedTable> tables, NeuronRange sources, bool copies) : copies_(copies) {
    std::vector<PlacedTable> near;
    std::ranges::copy_if(tables, std::back_inserter(near), [&](const PlacedTable& placed) {
      const NeuronRange range = placed.table->kind.sources;
      return range.first < sources.end && sources.first < range.end;
    });
    for (NeuronId source = sources.first; source < sources.end; ++source) add_row(near, source);
  }

  Piece piece;

 private:
  struct Stretch {
    std::pair<std::uint32_t, std::uint32_t> delay_and_kind;
    const PlacedTable* placed;
    std::uint64_t first;
    std::uint64_t end;
  };

  void add_row(std::span<const PlacedTable> tables, NeuronId source) {
    stretches_.clear();
    for (const PlacedTable& placed : tables) {
      if (!placed.table->kind.sources.contains(source)) continue;
      placed.table->for_each_run(source, [&](auto first, auto end, std::uint32_t delay) {
        stretches_.push_back({{delay, placed.kind}, &placed, first, end});
      });
    }
    std::ranges::sort(stretches_, {}, &Stretch::delay_and_kind);
    piece.row_starts.push_back(piece.runs.size());
    piece.row_sizes.push_back(0);
    for (auto first = stretches_.begin(), end = first; first != stretches_.end(); first = end) {
      std::uint64_t count = 0;
      for (; end != stretches_.end() && end->delay_and_kind == first->delay_and_kind; ++end) {
        count += end->end - end->first;
      }
      const bool new_delay =
          piece.row_sizes.back() == 0 || piece.runs.back().delay != first->delay_and_kind.first;
      piece.delay_groups += new_delay ? 1 : 0;
      piece.row_sizes.back() += count;
      add_runs(&*first, count);
    }
  }

  /// Uses up `total` records of the stretches from `from` on.
  void add_runs(Stretch* from, std::uint64_t total) {
    const auto [delay, kind] = from->delay_and_kind;
    const WeightFormat format = from->placed->table->kind.format;
    const std::size_t code_bytes = weight_bytes(format);
    while (total > 0) {
      const auto count = static_cast<std::uint16_t>(std::min<std::uint64_t>(total, kLongestRun));
      total -= count;
      piece.runs.push_back({piece.word_count, static_cast<std::uint16_t>(delay), count, kind});
      piece.word_count += run_words(count, format);
      if (!copies_) continue;
      piece.words.resize(piece.word_count);
      std::uint32_t* slots = &piece.words[piece.runs.back().first_word];
      auto* codes = reinterpret_cast<std::byte*>(slots + count);
      for (std::uint32_t i = 0; i < count; ++i, ++from->first) {
        while (from->first == from->end) ++from;
        const Table& table = *from->placed->table;
        slots[i] = from->placed->slot_base + table.slot(from->first);
        std::copy_n(table.record(from->first) + table.slot_bytes, code_bytes,
                    codes + i * code_bytes);
      }
    }
  }

  bool copies_;
  std::vector<Stretch> stretches_;
};

/// Packs on all threads, and hands over the pieces in order with their first source.
void for_each_piece(const Part& part, std::span<const PlacedTable> tables, NeuronId neuron_count,
                    bool copies, const std::function<void(NeuronId, Piece&)>& take) {
  const double row = 1 + static_cast<double>(part.synapse_count()) / std::max(1U, neuron_count);
  const auto size = static_cast<std::uint64_t>(std::clamp(kSynapsesInAPiece / row, 1.0, 65536.0));
  std::vector<Piece> pieces(part.threads);
  for (std::uint64_t wave = 0; wave < neuron_count; wave += size * pieces.size()) {
    const auto start = [&](std::size_t index) {
      return static_cast<NeuronId>(std::min<std::uint64_t>(wave + index * size, neuron_count));
    };
    parallel_for(pieces.size(), part.threads, [&](std::size_t index, int /*worker*/) {
      pieces[index] = std::move(Packer(tables, {start(index), start(index + 1)}, copies).piece);
    });
    for (std::size_t index = 0; index < pieces.size(); ++index) take(start(index), pieces[index]);
  }
}

}  // namespace

DeviceSynapses::DeviceSynapses(device::Device& device, const Part& part, NeuronId neuron_count,
                               std::span<const std::uint32_t> slot_bases) {
  std::map<std::pair<WeightFormat, double>, std::uint32_t> kind_numbers;
  std::vector<WeightKind> kinds;
  std::vector<PlacedTable> tables;
  for (std::size_t shard = 0; shard < part.shards.size(); ++shard) {
    for (const Table& table : part.shards[shard].tables) {
      const auto [entry, is_new] =
          kind_numbers.try_emplace({table.kind.format, table.kind.unit}, kinds.size());
      if (is_new) kinds.push_back({table.kind.format, table.unit_value(part.sums.scale)});
      tables.push_back({&table, slot_bases[shard], entry->second});
    }
  }

  std::uint64_t runs = 0;
  std::uint64_t words = 0;
  std::uint64_t delay_groups = 1;
  for_each_piece(part, tables, neuron_count, false, [&](NeuronId /*first*/, Piece& piece) {
    runs += piece.runs.size();
    words += piece.word_count;
    delay_groups += piece.delay_groups;
    row_sizes_.insert(row_sizes_.end(), piece.row_sizes.begin(), piece.row_sizes.end());
  });
  words_ = {device, words, "the synapses"};
  runs_ = {device, runs, "the synapses' delays"};
  row_starts_ = {device, std::size_t{neuron_count} + 1, "the synapses' rows"};
  kinds_ = {device, kinds, "the kinds of weight"};
  row_starts_.upload({&runs, 1}, neuron_count);
  runs = words = 0;
  for_each_piece(part, tables, neuron_count, true, [&](NeuronId first, Piece& piece) {
    for (std::uint64_t& start : piece.row_starts) start += runs;
    for (DeviceRun& run : piece.runs) run.first_word += words;
    row_starts_.upload(piece.row_starts, first);
    runs_.upload(piece.runs, runs);
    words_.upload(piece.words, words);
    runs += piece.runs.size();
    words += piece.word_count;
  });

  kernel_.row_starts = row_starts_;
  kernel_.runs = runs_;
  kernel_.words = words_;
  kernel_.kinds = kinds_;
  if (device.takes_wide_grids()) {
    kernel_.warps = std::clamp<std::uint64_t>((runs + delay_groups / 2) / delay_groups, 1, 32);
    kernel_.teams = std::clamp(neuron_count / 8, 1U, kGpuWarps / kernel_.warps);
  } else {  // Idle threads are not free there, but every level of the sharing is still used.
    kernel_.teams = 3;
    kernel_.warps = 2;
    kernel_.lanes = 3;
  }
}

}  // namespace wireloom::snn::gpu
