#pragma once

#include <cstdint>

#include "wireloom/place/cells/rows/tile.h"

namespace wireloom::place {

/// The side, in row heights, of the squares in which the density is limited.
constexpr int kDensityWindowRows = 8;

struct TileSchedule {
  int sweeps;         ///< Each tries one move of every cell.
  float temperature;  ///< In sites of wirelength; at 0 only gains are taken.
  float reach;        ///< Of an ordinary move, in sites.
  float density;      ///< No move fills a square further beyond this share of its sites.
  std::uint64_t seed;
};

/// Swaps, moves, reorders and mirrors the tile's cells, pushing neighbours aside as needed, so that
/// they stay legal throughout.
void anneal_tile(Tile& tile, const TileSchedule& schedule);

}  // namespace wireloom::place
