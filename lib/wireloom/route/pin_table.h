#pragma once

#include <optional>
#include <vector>

#include "wireloom/route/layer_stack.h"

namespace wireloom::route {

/// Where a route meets a pin.
struct Access {
  chip::Xy point;  ///< Within one of its shapes on that layer.
  std::uint8_t level = 0;
  /// The nearest side of its macro or pad, or of the die for a port.
  std::optional<chip::DieEdge> side = {};
};

/// The access to each pin of the library, worked out once. Borrows its arguments.
class PinTable {
 public:
  PinTable(const chip::Chip& chip, const LayerStack& stack);

  /// Nothing if the pin's instance or port has no position.
  [[nodiscard]] std::optional<Access> access(chip::Connection connection,
                                             const chip::Poses& poses) const {
    if (connection.is_port()) return port_access(poses.ports[connection.pin]);
    const chip::Pose& pose = poses[connection.instance];
    if (!has_position(pose.status)) return std::nullopt;
    Access result = by_pin_[connection.pin * kOrientations + static_cast<int>(pose.orientation)];
    result.point = result.point + pose.corner;
    return result;
  }

 private:
  static constexpr std::size_t kOrientations = 8;

  [[nodiscard]] std::optional<Access> port_access(const chip::PortPose& pose) const;

  const chip::Chip& chip_;
  const LayerStack& stack_;
  std::vector<Access> by_pin_;  ///< And by orientation, from the instance's corner.
};

/// A macro, to OpenROAD or to us.
inline bool is_routed_as_macro(const chip::Library& library, chip::MasterId master) {
  return library.detail(master).has_block_class || is_block(library.masters[master].kind);
}

}  // namespace wireloom::route
