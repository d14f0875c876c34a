#include "wireloom/cost/legality.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "wireloom/base/text.h"

namespace wireloom::cost {
namespace {

void append_lines(const Faults& faults, std::string_view kind, std::vector<std::string>& lines) {
  lines.insert(lines.end(), faults.examples.begin(), faults.examples.end());
  const std::size_t more = faults.count - faults.examples.size();
  if (more > 0) lines.push_back(fmt::format("and {} more {}", more, kind));
}

class Checker {
 public:
  Checker(const Netlist& netlist, const Placement& placement, const Settings& settings,
          double tolerance_um)
      : netlist_(netlist),
        placement_(placement),
        settings_(settings),
        tolerance_um_(tolerance_um) {}

  Legality run() {
    result_.at_fault.resize(netlist_.node_count());
    for (NodeId node = 0; node < netlist_.node_count(); ++node) {
      const NodeKind kind = netlist_.kind[node];
      if (kind == NodeKind::kPin) continue;
      if (placement_.is_placed(node)) {
        if (is_macro(kind)) check_macro(node);
      } else if (is_macro(kind)) {
        result_.unplaced.add([&] { return name(node) + " is not placed"; });
      } else {
        result_.unplaced_other.add([&] { return name(node); });
      }
    }
    check_pairs();
    return std::move(result_);
  }

 private:
  struct HardMacro {
    Box box;
    NodeId node;
  };

  [[nodiscard]] std::string name(NodeId node) const { return quote_excerpt(netlist_.name[node]); }

  void check_macro(NodeId node) {
    const Box box =
        Box::around(placement_.centre_um[node], footprint_um(netlist_, settings_, node));
    const Size canvas = settings_.canvas_um;
    const double beyond_um =
        std::max({-box.x0, -box.y0, box.x1 - canvas.width, box.y1 - canvas.height});
    const bool is_loose = placement_.fixed[node] == 0;
    if (beyond_um > tolerance_um_) {
      if (is_loose) result_.outside_um += beyond_um;
      result_.blame(result_.outside, placement_, node, node).add([&] {
        return fmt::format("{} is off the canvas by {:.6g}", name(node), beyond_um);
      });
    }
    if (netlist_.kind[node] != NodeKind::kHardMacro) return;
    hard_.push_back({box, node});
    bool counted = false;
    for (const Blockage& blockage : settings_.blockages) {
      if (!overlap(box, blockage.box_um, tolerance_um_)) continue;
      if (is_loose) result_.blocked_um2 += intersection(box, blockage.box_um).size().area();
      if (std::exchange(counted, true)) continue;
      result_.blame(result_.blocked, placement_, node, node).add([&] {
        const Box& at = blockage.box_um;
        return fmt::format("{} overlaps the blockage {} {} {} {}", name(node), at.x0, at.y0, at.x1,
                           at.y1);
      });
    }
  }

  void check_pairs() {
    std::stable_sort(hard_.begin(), hard_.end(),
                     [](const HardMacro& a, const HardMacro& b) { return a.box.x0 < b.box.x0; });
    for (auto a = hard_.begin(); a != hard_.end(); ++a) {
      for (auto b = a + 1; b != hard_.end() && b->box.x0 < a->box.x1; ++b) {
        if (!overlap(a->box, b->box, tolerance_um_)) continue;
        const Size shared = intersection(a->box, b->box).size();
        Faults& faults = result_.blame(result_.overlaps, placement_, a->node, b->node);
        if (&faults == &result_.overlaps) result_.overlap_um2 += shared.area();
        faults.add([&] {
          return fmt::format("{} and {} overlap by {:.6g} x {:.6g}", name(a->node), name(b->node),
                             shared.width, shared.height);
        });
      }
    }
  }

  const Netlist& netlist_;
  const Placement& placement_;
  const Settings& settings_;
  double tolerance_um_;
  std::vector<HardMacro> hard_;
  Legality result_;
};

}  // namespace

Faults& Legality::blame(Faults& kind, const Placement& placement, NodeId a, NodeId b) {
  if (placement.fixed[a] != 0 && placement.fixed[b] != 0) return among_fixed;
  at_fault[a] = at_fault[b] = true;
  return kind;
}

std::vector<std::string> Legality::failures() const {
  std::vector<std::string> lines;
  append_lines(overlaps, "overlapping", lines);
  append_lines(outside, "off the canvas", lines);
  append_lines(blocked, "on a blockage", lines);
  append_lines(unplaced, "not placed", lines);
  append_lines(violations, "against the physical constraints", lines);
  return lines;
}

std::vector<std::string> Legality::warnings() const {
  std::vector<std::string> lines;
  append_lines(among_fixed, "such faults", lines);
  for (std::string& line : lines) line += " (fixed)";
  if (unplaced_other.count > 0) {
    lines.push_back("ports or cells without a position are left out of the cost: " +
                    list_some(unplaced_other.examples, unplaced_other.count));
  }
  return lines;
}

Legality check_legality(const Netlist& netlist, const Placement& placement,
                        const Settings& settings, double tolerance_um) {
  return Checker(netlist, placement, settings, tolerance_um).run();
}

}  // namespace wireloom::cost
