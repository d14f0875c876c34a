#include <fmt/format.h>

#include "wireloom/base/text.h"
#include "wireloom/chip/check/findings.h"
#include "wireloom/chip/core_outline.h"
#include "wireloom/chip/lattice.h"

namespace wireloom::chip {
namespace {

void check_channel(Findings& findings, const CoreOutline& core, InstanceId id) {
  const Length channel = findings.chip.channel.value_or(0);
  if (channel == 0) return;
  const std::string fault = fmt::format("is closer than the channel of {} to", to_um(channel));
  for (const Rect& part : findings.chip.outline(id, findings.poses[id])) {
    findings.any_instance(part.grown(channel), [&](InstanceId other, const Rect& rect) {
      if (other < id && is_block(findings.kind(other)) && !overlap(rect, part))
        findings.add(Rule::kChannel, id, fault, other);
      return false;
    });
    if (core.holds(part) && !core.holds(part.grown(channel)) && !core.rows_are_cut())
      findings.add(Rule::kChannel, id, fault + " the edge of the core");
  }
}

// Flows differ in which pin they put on a track, so one is enough.
bool meets_tracks(const Chip& chip, InstanceId id, const Pose& pose, const Tracks& tracks) {
  return std::ranges::any_of(chip.library.pins_of(chip.masters[id]), [&](const MasterPin& pin) {
    return !pin.supply() &&
           std::ranges::any_of(chip.library.shapes_of(pin), [&](const Shape& shape) {
             const Rect rect = chip.placed(id, pose, shape.rect);
             return std::ranges::any_of(chip.tracks, [&](const Tracks& own) {
               return own.layer == shape.layer && own.vertical == tracks.vertical &&
                      (own.vertical ? own.crosses(rect.x0, rect.x1)
                                    : own.crosses(rect.y0, rect.y1));
             });
           });
  });
}

void check_lattice(Findings& findings, InstanceId id, const Rect& core) {
  const Chip& chip = findings.chip;
  const Pose& pose = findings.poses[id];
  if (pose.corner.x % chip.grid() != 0 || pose.corner.y % chip.grid() != 0)
    return findings.add(Rule::kGrid, id, "is off the manufacturing grid");
  const Lattice own = lattice_of(chip, id, pose.orientation, Snap::kGrid);
  const Xy off = pose.corner - own.offset + Xy{findings.slack, findings.slack};
  const Xy freedom = core.size() - findings.rect(id).size();
  for (const bool along_x : {true, false}) {
    if (along_x ? chip.rules_of(id).snap_x : chip.rules_of(id).snap_y) {
      if (floor_mod(along_x ? off.x : off.y, along_x ? own.pitch.x : own.pitch.y) >
          2 * findings.slack)
        findings.add(Rule::kTracks, id, "is off the positions that its rule snaps it to");
      continue;
    }
    const Tracks* tracks = pin_tracks(chip, chip.masters[id], along_x);
    // Turned by a quarter, the pins lie along their tracks.
    if (tracks == nullptr || is_quarter_turn(pose.orientation) ||
        (along_x ? freedom.x : freedom.y) < tracks->step || meets_tracks(chip, id, pose, *tracks)) {
      continue;
    }
    findings.add(Rule::kTracks, id,
                 "has no pin on a track of " + printable(chip.library.layer_names[tracks->layer]));
  }
}

}  // namespace

void check_macros(Findings& findings) {
  const Chip& chip = findings.chip;
  const CoreOutline core(chip);
  const Rect bounds = chip.core();
  for (InstanceId id = 0; id < chip.instance_count(); ++id) {
    if (!is_block(findings.kind(id)) || !findings.is_placed(id)) continue;
    const Pose& pose = findings.poses[id];
    const auto is_inside = [&](const Rect& part) { return core.holds(part); };
    if (!std::ranges::all_of(chip.outline(id, pose), is_inside))
      findings.add(Rule::kCore, id, "leaves the core " + describe(bounds));
    if (!allowed_orientations(chip, id).has(pose.orientation)) {
      findings.add(Rule::kSymmetry, id,
                   fmt::format("lies {}, which its SYMMETRY or a rule forbids",
                               orientation_name(pose.orientation)));
    }
    check_channel(findings, core, id);
    check_lattice(findings, id, bounds);
  }
}

}  // namespace wireloom::chip
