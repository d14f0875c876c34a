#pragma once

#include <array>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "wireloom/base/monitor.h"
#include "wireloom/cost/proxy_cost.h"
#include "wireloom/netlist/floorplan.h"

namespace wireloom::view {

/// kCongestion shows the larger of a cell's two loads.
enum class Heat : std::uint8_t { kNone, kDensity, kCongestion, kHorizontal, kVertical };

/// In the order of drawing. Each is a style's name and a noun for the legend.
constexpr std::array<std::string_view, 6> kRegionKinds = {"core",  "blockage", "keep-out",
                                                          "fence", "guide",    "halo"};

/// An area with a rule.
struct Region {
  std::string_view kind;  ///< One of kRegionKinds.
  Box box_um;
  std::string label;
};

struct HeatMap {
  static constexpr int kMostTilesAlong = 256;  ///< For a real design.

  std::string_view name;
  Box box_um;
  GridSize grid;
  std::vector<double> values;  ///< Row by row from the lower left.

  /// The value that gets the darkest colour: the largest, and at least 1.
  [[nodiscard]] double full_scale() const { return std::max(1.0, std::ranges::max(values)); }
};

/// Something to list and to point at: a violation or a hot spot by two corners of its box, or a
/// timing path by its pins.
struct Finding {
  std::string text;
  std::string remark;
  std::vector<Point> points_um;
};

/// The nets, each from its driver to its sinks.
struct Wiring {
  std::vector<cost::Terminal> terminals;
  std::vector<std::uint32_t> start = {0};
  std::vector<cost::TerminalId> members;
  std::vector<double> weight;
  StringList names;  ///< May be empty.
};

/// The wires of each net, between the centres of gcells.
struct NetRoutes {
  Point first_centre_um;
  double side_um = 0;
  std::vector<std::string> layers;
  std::vector<std::uint32_t> start;  ///< By net of the Wiring and one more, into `numbers`.
  std::vector<int> numbers;  ///< For each wire: the column and row of its two ends, and its layer.
};

/// The tree of the modules; the top one is the first.
struct Hierarchy {
  StringList names;
  std::vector<std::uint32_t> parents;
  std::vector<std::uint32_t> module_of;  ///< By node.
};

/// One placement, and all that is shown about it.
struct Scene {
  std::string title;
  Netlist nodes;  ///< Their sizes are as they lie. Only the wiring says how they connect.
  Wiring wiring;
  Hierarchy hierarchy;
  Placement placement;
  Box canvas_um;
  GridSize grid = {1, 1};

  std::vector<std::pair<std::string, std::string>> figures;  ///< Labels and values.
  std::array<std::optional<HeatMap>, 5> heat;                ///< By Heat.
  std::vector<bool> at_fault;                                ///< By node.
  std::vector<Region> regions;
  std::vector<Finding> violations;
  std::vector<Finding> hot_spots;  ///< Where routes overflow.
  std::vector<Finding> paths;      ///< The worst first.
  NetRoutes routes;

  /// The canvas and what sticks out of it, within reason.
  [[nodiscard]] Box shown_um() const;

  /// Makes the maps of the two loads, and that of the larger one.
  void set_loads(const Box& box_um, GridSize size, std::vector<double> horizontal,
                 std::vector<double> vertical);
};

/// With a floorplan, the legality includes its rules. One for another canvas is an InputError.
Scene make_scene(std::string title, Design design, const cost::Weights& weights,
                 const std::optional<Floorplan>& floorplan = {},
                 Monitor& monitor = Monitor::silent());

struct LegendEntry {
  std::string_view style;  ///< Class names.
  std::string text;
};

/// What the scene has, with counts.
std::vector<LegendEntry> legend_of(const Scene& scene);

}  // namespace wireloom::view
