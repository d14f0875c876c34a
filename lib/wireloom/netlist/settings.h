#pragma once

#include <optional>
#include <string>
#include <vector>

#include "wireloom/netlist/netlist.h"

namespace wireloom {

constexpr int kMaxGridSide = 4096;
constexpr double kMinCanvasUm = 1e-3;
constexpr double kMinRoutesPerUm = 1e-9;

struct GridSize {
  int columns = 10;
  int rows = 10;

  [[nodiscard]] int cells() const { return columns * rows; }
  bool operator==(const GridSize&) const = default;
};

/// Routing tracks per micron.
struct Routes {
  double horizontal = 0;
  double vertical = 0;

  bool operator==(const Routes&) const = default;
};

/// Bars hard macros whatever its rate, and counts in the density at that rate.
struct Blockage {
  Box box_um;
  double rate = 1;

  bool operator==(const Blockage&) const = default;
};

/// What a pin off the canvas does to its net's route.
enum class OffCanvas : std::uint8_t { kClamp, kSkip };

/// The canvas, and all else beside the netlist and the placement that decides the cost.
/// Where the canvas lies in the design that it was converted from.
struct CanvasOrigin {
  Point corner_um;
  std::int64_t units_per_um = 0;  ///< 0 if the design has no database unit.
  std::size_t turned_macros = 0;  ///< How many the netlist has drawn turned by a quarter.

  bool operator==(const CanvasOrigin&) const = default;
};

struct Settings {
  Size canvas_um;
  GridSize grid;
  GridSize congestion_grid;
  Routes routes = {57.031, 56.818};
  Routes macro_routes = {39.583, 30.303};
  int smoothing = 0;
  std::vector<Blockage> blockages;
  bool square_soft_macros = false;
  OffCanvas off_canvas = OffCanvas::kClamp;

  // Carried from file to file; they change no result.
  double overlap_threshold = 0.004;
  std::string project = "circuit_training";
  std::string block = "unset_block";
  std::optional<CanvasOrigin> origin;

  [[nodiscard]] Box canvas_box_um() const { return {0, 0, canvas_um.width, canvas_um.height}; }
  bool operator==(const Settings&) const = default;
};

/// The settings that one source, a header or the flags, happens to give.
struct StatedSettings {
  std::optional<Size> canvas_um;
  std::optional<GridSize> grid;
  std::optional<GridSize> congestion_grid;
  std::optional<Routes> routes;
  std::optional<Routes> macro_routes;
  std::optional<int> smoothing;
  std::optional<std::vector<Blockage>> blockages;
  std::optional<double> overlap_threshold;
  std::optional<std::string> project;
  std::optional<std::string> block;
  std::optional<CanvasOrigin> origin;
  bool square_soft_macros = false;
  OffCanvas off_canvas = OffCanvas::kClamp;
  /// Among flags: what they leave open is as Circuit Training's Python of February 2025 sets it,
  /// whatever the headers say.
  bool circuit_training = false;

  bool operator==(const StatedSettings&) const = default;
};

/// What Circuit Training's Python sets. It takes its tracks from public figures for 7 nm.
namespace circuit_training {
constexpr Routes kRoutes = {70.33, 74.51};
constexpr Routes kMacroRoutes = {51.79, 51.79};
constexpr int kSmoothing = 5;
constexpr double kTracksPerCongestionCell = 1000;
constexpr double kDensityWeight = 1;
}  // namespace circuit_training

/// Sets those, squares the soft macros and sizes the congestion grid, but for what `flags` give.
void apply_circuit_training(const StatedSettings& flags, Settings& settings);

/// A flag beats the .plc, which beats the netlist's header, which beats the default. The
/// blockages of the two files add up.
Settings resolve_settings(const Netlist& netlist, const StatedSettings& flags,
                          const StatedSettings& plc, const StatedSettings& netlist_header);

/// Why the blockage is malformed, or null.
const char* blockage_fault(const Blockage& blockage);

/// A node's size as the density sees it.
Size footprint_um(const Netlist& netlist, const Settings& settings, NodeId node);

}  // namespace wireloom
