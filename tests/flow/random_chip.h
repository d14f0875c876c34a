#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

// A random floorplan with every rule at once, and a plain, slow check of a placement of it. Neither
// uses the library. Lengths are nanometres.

namespace wireloom::testing {

struct RandomChip {
  using Rect = std::array<int, 4>;
  static constexpr int kSite = 200;
  static constexpr int kRow = 2000;
  static constexpr int kMargin = 4000;  ///< From the die to the core.
  static constexpr int kPitch = 400;    ///< Of the tracks, which start at half of it.

  struct Master {
    std::string name;
    int width;
    int height;
    bool mirrors = true;       ///< Left to right.
    bool power_below = false;  ///< A cell two rows high has the same rail above.
    bool spaced = false;       ///< Two such keep two sites apart.

    [[nodiscard]] bool is_macro() const { return height > 2 * kRow; }
  };

  struct Instance {
    std::size_t master;
    std::optional<std::array<int, 2>> fixed_at = {};
    Rect halo = {};
    int region = -1;
  };

  struct Region {
    std::vector<Rect> rects;
    bool exclusive;
  };

  struct Pose {
    int x;
    int y;
    std::string orientation;
  };

  /// By name, instances and pins alike.
  using Placement = std::map<std::string, Pose>;

  int width = 0;  ///< Of the core.
  int height = 0;
  Rect notch = {};  ///< What the core lacks at its upper right.
  bool has_filler = false;
  std::vector<Master> masters;
  std::vector<Instance> instances;
  std::vector<Region> regions;
  std::vector<Rect> hard;
  std::vector<Rect> soft;
  Rect partial = {};  ///< Cells may fill 30% of it.
  int pins = 0;
  std::vector<std::vector<std::string>> nets;

  /// Cells fill about `utilisation` of what the rules leave them.
  RandomChip(std::uint64_t seed, double utilisation);

  [[nodiscard]] std::string lef() const;
  [[nodiscard]] std::string def(const Placement& placement = {}) const;
  static Placement placement_in(const std::string& def);

  /// The rules that are broken, as chip-check names them.
  [[nodiscard]] std::vector<std::string> faults(const Placement& placement) const;
};

}  // namespace wireloom::testing
