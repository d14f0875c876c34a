#pragma once

#include <cstdint>
#include <vector>

#include "wireloom/tabular/problem.h"

namespace wireloom::tabular {

/// SwiftRL's four phases, in seconds, with the exchanges between rounds apart.
struct Phases {
  double load_s = 0;
  double kernel_s = 0;
  double sync_s = 0;  ///< Tables to and from the cores between rounds.
  double retrieve_s = 0;
  double aggregate_s = 0;

  [[nodiscard]] double total_s() const {
    return load_s + kernel_s + sync_s + retrieve_s + aggregate_s;
  }
};

/// Where a Problem's cores run. Making one loads the chunks; the problem must outlive it. All give
/// the same table, bit for bit.
class Backend {
 public:
  virtual ~Backend() = default;

  /// Every core runs `episodes` from the shared table, and their tables are merged into it.
  virtual void run_round(std::uint32_t episodes) = 0;

  /// The shared table, with an entry for each pair.
  virtual std::vector<Word> table() = 0;

  [[nodiscard]] const Phases& measured() const { return measured_; }

  /// Passes that could change nothing are skipped, and not counted here.
  [[nodiscard]] std::uint64_t updates_run() const { return updates_run_; }

 protected:
  Phases measured_;
  std::uint64_t updates_run_ = 0;
};

/// Runs all rounds, or those before a stop is requested, and returns how many.
std::uint32_t run_rounds(const Problem& problem, Backend& backend,
                         Monitor& monitor = Monitor::silent());

}  // namespace wireloom::tabular
