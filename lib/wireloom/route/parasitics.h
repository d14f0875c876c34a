#pragma once

#include <optional>
#include <span>
#include <vector>

#include "wireloom/chip/liberty.h"
#include "wireloom/route/routes.h"
#include "wireloom/route/steiner.h"

// The resistance and capacitance of wires, in kiloohms and picofarads, whose product is in
// nanoseconds.

namespace wireloom::route {

/// For each micron.
struct WireRc {
  float kohm = 0;
  float pf = 0;
};

/// The slope of a sink's Elmore delay in the length of its path, as that stretches evenly.
inline float elmore_slope(WireRc wire, float elmore_ns, float path_um, float net_pf) {
  // The first bound holds where vias make up most of the delay.
  return std::min(wire.kohm * net_pf,
                  elmore_ns / std::max(path_um, 1e-6F) + wire.kohm * wire.pf * path_um / 2);
}

/// A net's wire as a tree of resistors, with its pins hanging off the nodes.
struct RcTree {
  struct Node {
    std::uint32_t parent = 0;  ///< An earlier node. The first one, at the driver, is its own.
    float kohm = 0;            ///< Of the wire from the parent.
    float pf = 0;              ///< Of that wire, half at each end.
    float length_um = 0;
  };
  struct Pin {
    std::uint32_t node = 0;
    float kohm = 0;  ///< Of the vias and the stub from the node.
    float pf = 0;    ///< Of the stub.
  };

  std::vector<Node> nodes;
  std::vector<Pin> pins;  ///< The driver first.
};

/// What a tree's driver sees: `far_pf` of the total lies behind one resistor.
struct PiLoad {
  chip::ByEdge<float> total_pf = {};
  chip::ByEdge<float> far_pf = {};
  chip::ByEdge<float> far_ns = {};  ///< That resistor times `far_pf`.
};

/// Matches three moments of a tree's admittance (O'Brien and Savarino, 1989). One for each thread.
class TreeReducer {
 public:
  /// `pin_pf` and `elmore_ns` have an entry for each of the tree's pins.
  PiLoad reduce(const RcTree& tree, std::span<const chip::ByEdge<float>> pin_pf,
                std::span<chip::ByEdge<float>> elmore_ns);

  // Of the last tree.
  [[nodiscard]] float length_um() const { return length_um_; }
  [[nodiscard]] std::span<const float> paths_um() const { return paths_um_; }  ///< To each node.

 private:
  struct Sums {
    float own_pf;
    chip::ByEdge<float> value;  // What lies downstream, and then the Elmore delay.
  };
  std::vector<Sums> sums_;
  std::vector<float> paths_um_;
  float length_um_ = 0;
};

/// The wires of a chip as its settings describe them, else as its LEFs do. It never changes, so
/// threads may share one. Borrows the chip.
class WireModel {
 public:
  /// Scratch space for one thread.
  struct Workspace {
    SteinerBuilder steiner;
    std::vector<chip::Xy> points;
    std::vector<std::uint32_t> renumbered;
    RcTree tree;
  };

  /// `units` are those of the settings.
  WireModel(const chip::Chip& chip, const chip::Units& units);

  /// Whether the settings said which wires stand in for routes.
  [[nodiscard]] bool is_stated() const { return is_stated_; }
  [[nodiscard]] WireRc mean_wire() const {
    return {(horizontal_.kohm + vertical_.kohm) / 2, (horizontal_.pf + vertical_.pf) / 2};
  }

  /// The mean of the centres of the pin's shapes, as OpenROAD takes it. Nothing if it is unplaced.
  [[nodiscard]] std::optional<chip::Xy> position(chip::Connection pin,
                                                 const chip::Poses& poses) const {
    if (pin.is_port()) return poses.ports[pin.pin].position();
    const chip::Pose& pose = poses[pin.instance];
    if (!has_position(pose.status)) return std::nullopt;
    return pose.corner + offsets_[pin.pin * kOrientations + static_cast<int>(pose.orientation)];
  }

  /// A Steiner tree, as OpenROAD's `estimate_parasitics -placement` has it. `pins` begin with the
  /// driver. One without a position counts at the first that has one. Also sets `work.points`.
  const RcTree& estimate(std::span<const chip::Connection> pins, const chip::Poses& poses,
                         Workspace& work) const;

  /// The route of a net. `pins` are numbers of its connections, and begin with the driver.
  const RcTree& extract(const Routes& routes, NetId net, std::span<const std::uint32_t> pins,
                        const chip::Poses& poses, Workspace& work) const;

 private:
  static constexpr std::size_t kOrientations = 8;

  void read_layers(const chip::Units& units);
  void choose_wires(const chip::Units& units);
  [[nodiscard]] float access_kohm(chip::Connection pin, const chip::Poses& poses) const;

  const chip::Chip& chip_;
  std::vector<WireRc> layers_;            // By level.
  std::vector<float> stack_kohm_;         // Of the vias from the lowest level to each.
  std::vector<float> stated_stack_kohm_;  // The same without the LEFs' values.
  std::vector<float> access_kohm_;        // From a pin on each level to an estimated wire.
  std::vector<std::uint8_t> pin_levels_;  // By pin of the library.
  std::vector<chip::Xy> offsets_;         // And by orientation, from the instance's corner.
  WireRc horizontal_;
  WireRc vertical_;
  bool is_stated_ = false;
};

}  // namespace wireloom::route
