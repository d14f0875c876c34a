#pragma once

#include <span>
#include <vector>

#include "wireloom/route/edge_prices.h"
#include "wireloom/route/planar.h"

namespace wireloom::route {

/// Notes by gcell on the nets that are being routed. Threads share them, each within the reach of
/// its own net, and leave them as they found them.
struct GcellNotes {
  static constexpr std::uint32_t kUnset = UINT32_MAX;

  explicit GcellNotes(const Grid& grid)
      : links(grid.size()), part(grid.size(), kUnset), reached(grid.size(), kUnset) {}

  std::vector<std::uint8_t> links;     ///< Bit `way` is set if the net has a wire that way.
  std::vector<std::uint32_t> part;     ///< Which of the net's loose parts lies there.
  std::vector<std::uint32_t> reached;  ///< The maze's own.
};

/// A* on the gcells (Hart et al., 1968), with a bucket for each whole cost. One for each thread.
class Maze {
 public:
  Maze(const Grid& grid, const EdgePrices& prices, GcellNotes& notes);

  /// A cheap path within `window` from `start` to any gcell of a part below `part`, of which `goal`
  /// is one. The net's own wires are free. The steps are valid until the next call.
  std::span<const Way> find_path(Gcell start, Gcell goal, std::uint32_t part, GcellBox window);

  /// The gcells that all searches have reached.
  [[nodiscard]] std::int64_t work() const { return work_; }

 private:
  struct Entry {
    Gcell cell;
    std::uint32_t reached;
    std::uint32_t next;  ///< In its bucket.
  };

  void trace_back(Gcell start, Gcell end);

  const Grid& grid_;
  const EdgePrices& prices_;
  GcellNotes& notes_;
  std::vector<Entry> entries_;
  std::vector<std::uint32_t> buckets_;
  std::vector<Way> path_;
  std::int64_t work_ = 0;
};

}  // namespace wireloom::route
