#pragma once

#include <cstdint>

#include "wireloom/tabular/update.h"

// An update reads what the one before may have written, so a single core is bound by latency. These
// kernels run many cores in step, one in each vector lane.
namespace wireloom::tabular {

constexpr std::uint32_t kGroupLanes = 16;

/// A Step in a lane's own table, whose rows are padded to the block's width with kNever.
struct LaneStep {
  std::uint32_t
      offsets;  ///< Low half: the pair. High half: the next row, for SARSA plus its choices less 1.
  Word reward;
};

/// Loses every comparison, as an integer or as a float.
constexpr Word never(bool fixed_point) {
  return fixed_point ? INT32_MIN : std::bit_cast<Word>(0xFF800000U);
}

struct LaneBlock {
  const LaneStep* steps;       ///< [position][lane]; past a lane's end they change nothing.
  const std::uint32_t* rows;   ///< For each lane: how many steps are real,
  const std::uint32_t* start;  ///< where its table begins in `tables`,
  std::uint32_t* random;       ///< and its generator.
  Word* tables;
  std::uint32_t lanes;      ///< A multiple of kGroupLanes.
  std::uint32_t positions;  ///< The most rows in any lane.
  std::uint32_t width;      ///< A power of two, at least 4.
};

/// False on a processor without vectors.
bool have_lanes();

/// Runs one episode in every lane, and says whether any entry changed.
bool run_lane_episode(const Rule& rule, const LaneBlock& block);

}  // namespace wireloom::tabular
