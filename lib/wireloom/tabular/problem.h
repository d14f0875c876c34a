#pragma once

#include <span>
#include <vector>

#include "wireloom/tabular/options.h"
#include "wireloom/tabular/pairs.h"
#include "wireloom/tabular/update.h"

namespace wireloom::tabular {

/// A core's share of the work, as ranges in a Problem's arrays and in the table.
struct Chunk {
  std::uint32_t first_step;
  std::uint32_t steps;
  std::uint32_t first_visit;
  std::uint32_t visits;
  Id first_pair;  ///< The part of the table that it may touch: all, or an agent's own.
  Id pairs;
};

/// A pair that a core updates, and how many of its rows do.
struct Visit {
  Id pair;
  std::uint32_t rows;
};

/// A log cut into chunks and turned into table offsets, which every back end starts from.
struct Problem {
  const Log& log;
  const Pairs& pairs;
  Options options;  ///< With nothing left to choose.
  Rule rule{};
  std::vector<Chunk> chunks{};
  std::vector<Step> steps{};    ///< In running order, unless that is random.
  std::vector<Visit> visits{};  ///< By core, then by pair.
  double prepare_s = 0;

  [[nodiscard]] std::span<const Step> steps_of(const Chunk& chunk) const {
    return {steps.data() + chunk.first_step, chunk.steps};
  }
  [[nodiscard]] std::span<const Visit> visits_of(const Chunk& chunk) const {
    return {visits.data() + chunk.first_visit, chunk.visits};
  }
  [[nodiscard]] std::uint32_t rounds() const { return (options.episodes - 1) / options.tau + 1; }
};

/// Borrows `log` and `pairs`. Refuses settings under which fixed point could overflow.
Problem make_problem(const Log& log, const Pairs& pairs, Options options, int threads,
                     Monitor& monitor = Monitor::silent());

/// Merges the cores' entries into `table`. `values` has one for each of the problem's visits.
void merge_tables(const Problem& problem, std::span<const Word> values, std::span<Word> table,
                  int threads);

}  // namespace wireloom::tabular
