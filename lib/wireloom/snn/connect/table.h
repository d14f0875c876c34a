#pragma once

#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

#include "wireloom/snn/connect/page_buffer.h"
#include "wireloom/snn/connect/record.h"

namespace wireloom::snn {

/// Successive records of a row that share a delay.
struct DelayRun {
  std::uint16_t delay = 0;
  std::uint16_t count = 0;
};

/// The synapses of one kind onto one shard: a row of records for each source, sorted by delay.
struct Table {
  SynapseKind kind;
  std::uint32_t first_slot = 0;  ///< Is added to the slot of a record.
  int slot_bytes = 2;
  std::uint32_t min_delay = 1;
  std::uint32_t max_delay = 1;
  std::vector<std::uint64_t> row_starts = {};  ///< For each source its first record, then the end.
  PageBuffer records = {};
  /// For each source its first run, then the end. Both are empty if there is only one delay.
  std::vector<std::uint64_t> run_starts = {};
  std::vector<DelayRun> runs = {};

  [[nodiscard]] std::uint64_t size() const { return row_starts.back(); }
  [[nodiscard]] std::size_t record_bytes() const { return slot_bytes + weight_bytes(kind.format); }
  [[nodiscard]] std::byte* record(std::uint64_t index) const {
    return records.data() + index * record_bytes();
  }
  [[nodiscard]] std::uint32_t slot(std::uint64_t index) const {
    return first_slot + record_slot(record(index), slot_bytes);
  }
  [[nodiscard]] double weight(std::uint64_t index, int k = 0) const {
    return weight_code(record(index) + slot_bytes, kind.format, k) * kind.unit;
  }

  /// `scale` is SumFormat::scale.
  [[nodiscard]] UnitValue unit_value(double scale) const {
    const double real = kind.unit * scale;
    return {std::abs(real) < 0x1p63 ? std::llround(real) : 0, real};
  }

  /// Calls `visit(first record, end, delay)` for each run of `source`, which is in kind.sources.
  template <typename Visit>
  void for_each_run(NeuronId source, Visit visit) const {
    const NeuronId row = source - kind.sources.first;
    std::uint64_t first = row_starts[row];
    if (run_starts.empty()) {
      if (first < row_starts[row + 1]) visit(first, row_starts[row + 1], min_delay);
      return;
    }
    for (std::uint64_t run = run_starts[row]; run < run_starts[row + 1]; ++run) {
      visit(first, first + runs[run].count, std::uint32_t{runs[run].delay});
      first += runs[run].count;
    }
  }

  [[nodiscard]] std::uint64_t bytes() const {
    return records.size() + 8 * (row_starts.size() + run_starts.size()) +
           sizeof(DelayRun) * runs.size();
  }
};

}  // namespace wireloom::snn
