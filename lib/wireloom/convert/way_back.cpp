#include "wireloom/convert/way_back.h"

#include <set>

#include "wireloom/convert/lattice.h"
#include "wireloom/netlist/matching.h"

namespace wireloom::convert {
namespace {

using formats::Chip;
using formats::Pose;
using formats::Status;
using formats::tidy;

// Other tools keep six digits or 32 bits.
bool nearly_equal(double a, double b) { return std::abs(a - b) <= 1e-4 + 5e-6 * std::abs(b); }
bool nearly_equal(Size a, Size b) {
  return nearly_equal(a.width, b.width) && nearly_equal(a.height, b.height);
}

// Where the placement's canvas lies on the die.
Box locate_canvas(const Inputs& inputs, CanvasFrom from, Monitor& monitor) {
  const Size size = inputs.design->settings.canvas_um;
  const Box stated = canvas_of(*inputs.chip, from);
  for (const Box& box : {stated, canvas_of(*inputs.chip, CanvasFrom::kCore),
                         canvas_of(*inputs.chip, CanvasFrom::kDie)}) {
    if (nearly_equal(size, box.size())) return box;
  }
  const Point origin = inputs.origin_um.value_or(Point{stated.x0, stated.y0});
  monitor.warn(at_location({inputs.design_file},
                           fmt::format("the canvas ({} x {}) is neither the design's core nor its "
                                       "die; taking its corner to be at ({} {})",
                                       size.width, size.height, origin.x, origin.y)));
  return {origin.x, origin.y, origin.x + size.width, origin.y + size.height};
}

class Applier {
 public:
  Applier(Inputs& inputs, const Box& canvas, const WayBackOptions& options, Monitor& monitor)
      : inputs_(inputs),
        chip_(*inputs.chip),
        design_(*inputs.design),
        canvas_(canvas),
        options_(options),
        monitor_(monitor) {}

  Changes run() {
    if (options_.cells && count_nodes(design_.netlist).cells == 0 && has_cells()) {
      throw InputError({inputs_.design_file},
                       "--with-cells needs the flat netlist, and this one has no cells");
    }
    match_and_move();
    snap();
    unplaced_.warn(monitor_, inputs_.design_file, "macro", "without a position, left unchanged");
    unplaced_cells_.warn(monitor_, inputs_.design_file, "cell",
                         "without a position, left unchanged");
    absent_.warn(monitor_, inputs_.design_file, "macro",
                 "of the design not in the netlist, left unchanged");
    forbidden_.warn(monitor_, inputs_.design_file, "macro",
                    "in an orientation that the LEF's SYMMETRY forbids");
    if (options_.unplace_cells) unplace_cells();
    if (inputs_.def && !changes_.moved_macros.empty()) warn_of_stale();
    return std::move(changes_);
  }

 private:
  [[nodiscard]] bool has_cells() const {
    return std::any_of(
        chip_.instances.begin(), chip_.instances.end(),
        [&](const formats::Instance& i) { return is_cell(chip_.library.masters[i.master].kind); });
  }

  [[nodiscard]] bool is_loose_cell(std::uint32_t id) const {
    return is_cell(chip_.master_of(id).kind) && chip_.instances[id].pose.status == Status::kPlaced;
  }

  void match_and_move() {
    const Netlist& netlist = design_.netlist;
    const Nodes ours = make_nodes(chip_, canvas_);
    const NodeFinder finder(netlist);
    std::vector<bool> matched(netlist.node_count(), false);
    for (std::uint32_t id = 0; id < chip_.instances.size(); ++id) {
      const NodeId own = ours.of_instance[id];
      if (own == kNoNode || ours.design.netlist.kind[own] == NodeKind::kPort) continue;
      const NodeId node = finder.find(ours.design.netlist.name[own]).value_or(kNoNode);
      const bool found = node != kNoNode && has_area(netlist.kind[node]);
      const bool macro = found ? netlist.kind[node] == NodeKind::kHardMacro
                               : ours.design.netlist.kind[own] == NodeKind::kHardMacro;
      if (found) matched[node] = true;
      if (found && (macro || options_.cells)) move(id, node, macro);
      if (macro && !found) absent_.add(chip_.instance_names[id]);
      if (macro && chip_.instances[id].pose.status != Status::kUnplaced)
        changes_.macros.push_back(id);
    }
    for (NodeId node = 0; node < netlist.node_count(); ++node) {
      const bool wanted = netlist.kind[node] == NodeKind::kHardMacro ||
                          (options_.cells && netlist.kind[node] == NodeKind::kCell);
      if (!wanted || matched[node]) continue;
      throw InputError({inputs_.design_file},
                       fmt::format("{} has no {}; is this the netlist of another design?",
                                   printable(chip_.file), quote_excerpt(netlist.name[node])));
    }
  }

  void move(std::uint32_t id, NodeId node, bool macro) {
    if (!design_.placement.is_placed(node))
      return (macro ? unplaced_ : unplaced_cells_).add(chip_.instance_names[id]);
    Pose& pose = chip_.instances[id].pose;
    const Orientation orientation =
        real_orientation(design_.placement.orientation[node], drawn_as(pose.orientation));
    const Size size = formats::turned(chip_.master_of(id).size_um, orientation);
    const Size stated = design_.netlist.size_um[node];
    if (!nearly_equal(stated, size)) {
      throw InputError(
          {inputs_.design_file},
          fmt::format(
              "{} is {} x {} here, but {} x {} in the design{}",
              quote_excerpt(design_.netlist.name[node]), stated.width, stated.height, size.width,
              size.height,
              inputs_.bookshelf ? "; give the --scale that the netlist was made with" : ""));
    }
    const Point centre = design_.placement.centre_um[node];
    Point corner =
        tidy(centre + Point{canvas_.x0, canvas_.y0} - Point{size.width, size.height} * 0.5);
    if (std::max(std::abs(corner.x), std::abs(corner.y)) > formats::kMaxLengthUm) {
      throw InputError(
          {inputs_.design_file},
          fmt::format("{} lies too far out", quote_excerpt(design_.netlist.name[node])));
    }
    const double unit = chip_.units_per_um > 0 ? 1.0 / chip_.units_per_um : 1e-7;
    const Point shift = corner - pose.corner_um;
    const bool still =
        std::max(std::abs(shift.x), std::abs(shift.y)) < unit / 2 ||
        (design_.placement.fixed[node] != 0 && nearly_equal(centre.x - shift.x, centre.x) &&
         nearly_equal(centre.y - shift.y, centre.y));
    if (pose.status != Status::kUnplaced && orientation == pose.orientation && still) return;

    if (macro && !allowed_orientations(chip_, id).has(netlist_orientation(orientation)))
      forbidden_.add(chip_.instance_names[id]);
    if (!macro && chip_.units_per_um > 0)
      corner = tidy(Point{std::round(corner.x / unit), std::round(corner.y / unit)} * unit);
    const bool fixed = macro ? !options_.keep_movable : pose.status == Status::kFixed;
    pose = {corner, orientation, fixed ? Status::kFixed : Status::kPlaced};
    (macro ? changes_.moved_macros : changes_.cells).push_back(id);
  }

  void snap() {
    constexpr std::size_t kMaxListed = 20;
    const Snap usual = options_.cells      ? Snap::kGrid
                       : inputs_.bookshelf ? Snap::kSites
                                           : Snap::kTracks;
    const Snap snap = options_.snap.value_or(usual);
    SnapResult result = snap_macros(chip_, changes_.macros, changes_.moved_macros, snap);
    if (result.off_lattice > 0) {
      monitor_.warn(fmt::format(
          "{} had no room to snap to the {}; place with --floorplan, or leave gaps",
          counted(result.off_lattice, "macro"), snap == Snap::kSites ? "sites" : "tracks"));
    }
    std::vector<std::string>& lines = result.violations;
    if (const std::size_t total = lines.size(); total > kMaxListed) {
      lines.resize(kMaxListed);
      lines.push_back(fmt::format("and {} more", total - kMaxListed));
    }
    if (!lines.empty() && !options_.allow_illegal) {
      lines.emplace_back("nothing was written; place with --floorplan, or see --allow-illegal");
      throw CheckFailure(lines);
    }
    for (const std::string& line : lines) monitor_.warn(line);
  }

  void unplace_cells() {
    const std::set<std::uint32_t> macros(changes_.macros.begin(), changes_.macros.end());
    for (std::uint32_t id = 0; id < chip_.instances.size(); ++id) {
      if (!is_loose_cell(id) || macros.contains(id)) continue;
      chip_.instances[id].pose.status = Status::kUnplaced;
      changes_.cells.push_back(id);
    }
  }

  void warn_of_stale() const {
    std::vector<std::string> stale;
    if (inputs_.def->has_routing) stale.emplace_back("the routing");
    std::set<std::pair<double, double>> levels;
    for (const Row& row : chip_.rows) levels.emplace(row.origin_um.y, row.site_um.height);
    if (levels.size() < chip_.rows.size()) stale.emplace_back("the cuts in the rows");
    for (std::uint32_t id = 0; !options_.cells && id < chip_.instances.size(); ++id) {
      if (!is_loose_cell(id)) continue;
      stale.emplace_back("the placed cells (see --with-cells and --unplace-cells)");
      break;
    }
    if (stale.empty()) return;
    monitor_.warn(
        fmt::format("macros moved, so these are out of date: {}", list_some(stale, stale.size())));
  }

  const Inputs& inputs_;
  Chip& chip_;
  const Design& design_;
  Box canvas_;
  const WayBackOptions& options_;
  Monitor& monitor_;
  Changes changes_;
  formats::Tally unplaced_;
  formats::Tally unplaced_cells_;
  formats::Tally absent_;
  formats::Tally forbidden_;
};

}  // namespace

Changes apply_placement(Inputs& inputs, CanvasFrom canvas_from, const WayBackOptions& options,
                        Monitor& monitor) {
  return Applier(inputs, locate_canvas(inputs, canvas_from, monitor), options, monitor).run();
}

void place_invented_ports(Chip& chip, const Design* design) {
  const Box die = chip.die_um;
  const Box core = chip.core_um();
  const Box canvas =
      design != nullptr && nearly_equal(design->settings.canvas_um, die.size()) ? die : core;
  const std::optional<NodeFinder> finder =
      design != nullptr ? std::optional(NodeFinder(design->netlist)) : std::nullopt;
  const AxisSnap grid{finest_pitch_um(chip)};
  for (std::uint32_t id = 0; id < chip.ports.size(); ++id) {
    const std::optional<NodeId> node =
        finder ? finder->find(chip.style.plain(chip.port_names[id])) : std::nullopt;
    const Point corner{canvas.x0, canvas.y0};
    Point at = node && design->placement.is_placed(*node)
                   ? design->placement.centre_um[*node] + corner
                   : around_edge(canvas, (id + 0.5) / chip.ports.size());
    const Side side = nearest_side(at - corner, canvas.size());
    at.x = side == Side::kLeft    ? die.x0
           : side == Side::kRight ? die.x1
                                  : std::clamp(grid.nearest_um(at.x, false), die.x0, die.x1);
    at.y = side == Side::kBottom ? die.y0
           : side == Side::kTop  ? die.y1
                                 : std::clamp(grid.nearest_um(at.y, false), die.y0, die.y1);
    chip.ports[id].position_um = tidy(at);
  }
}

}  // namespace wireloom::convert
