#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "wireloom/base/table_reader.h"

namespace wireloom::snn::report {

struct TimedSpike {
  double time_ms = 0;
  std::uint32_t sender = 0;

  auto operator<=>(const TimedSpike&) const = default;
};

/// Senders of one population, which may have several such ranges.
struct SenderRange {
  std::string population;
  std::uint32_t first = 0;
  std::uint32_t size = 0;
};

/// What the comment lines of snn-run say.
struct RunNotes {
  bool present = false;
  std::vector<SenderRange> ranges;
  double start_ms = 0;
  // From the last line, if the file has it.
  std::optional<double> end_ms;
  std::uint64_t spikes = 0;
  bool interrupted = false;
};

/// Reads the spikes of snn-run, of NEST 3 (also with time_in_steps) or of NEST 2, in constant
/// memory.
class SpikeReader {
 public:
  /// Reads up to the first spike. `dt_ms` is for times in steps.
  SpikeReader(InputFile file, std::optional<double> dt_ms);
  SpikeReader(const SpikeReader&) = delete;
  SpikeReader& operator=(const SpikeReader&) = delete;

  std::optional<TimedSpike> next();

  [[nodiscard]] const RunNotes& notes() const { return notes_; }
  [[nodiscard]] std::uint64_t count() const { return count_; }
  [[nodiscard]] const TableReader& table() const { return table_; }

 private:
  void read_comment(Scanner& comment);

  std::optional<double> dt_ms_;
  RunNotes notes_;
  std::uint64_t count_ = 0;
  TableReader table_;  // Last, since it reads comments at once.
};

}  // namespace wireloom::snn::report
