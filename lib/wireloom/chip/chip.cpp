#include "wireloom/chip/chip.h"

#include <numeric>

#include "wireloom/netlist/floorplan.h"

namespace wireloom::chip {

void Nets::end_net(std::string_view net_name, double net_weight, bool is_clock) {
  name.push_back(net_name);
  weight.push_back(net_weight);
  clock.push_back(is_clock ? 1 : 0);
  start.push_back(connections.size());
}

void InstanceRules::add_halo(const Halo& halo, bool soft) {
  macro_halo = wider(macro_halo, halo);
  soft_halo = wider(soft_halo, halo);
  if (!soft) cell_halo = wider(cell_halo, halo);
}

InstanceId Chip::add_instance(MasterId master, const Pose& pose) {
  masters.push_back(master);
  poses.instances.push_back(pose);
  return masters.size() - 1;
}

PortId Chip::add_port(const Port& port, PortPose pose) {
  ports.push_back(port);
  poses.ports.push_back(std::move(pose));
  return ports.size() - 1;
}

void Chip::set_pose(InstanceId id, const Pose& pose) {
  for (Blockage& blockage : blockages) {
    if (blockage.instance == id) blockage.rect = carried(blockage.rect, id, poses[id], pose);
  }
  poses[id] = pose;
}

void Chip::set_region(InstanceId id, std::uint32_t region) {
  if (id >= region_by_instance.size()) region_by_instance.resize(id + 1, kNone);
  region_by_instance[id] = region;
}

void Chip::add_to_region(const std::string& pattern, std::uint32_t region) {
  region_patterns.emplace_back(pattern, region);
  std::string scratch;
  for (InstanceId id = 0; id < instance_count(); ++id) {
    if (region_of(id) == kNone && matches_glob(pattern, style.plain(instance_names[id], scratch)))
      set_region(id, region);
  }
}

const InstanceRules& Chip::rules_of(InstanceId id) const {
  static const InstanceRules kNoRules;
  const auto found = rules.find(id);
  return found == rules.end() ? kNoRules : found->second;
}

std::vector<Rect> Chip::outline(InstanceId id, const Pose& pose) const {
  std::vector<Rect> rects = library.outline(masters[id]);
  for (Rect& one : rects) one = placed(id, pose, one);
  return rects;
}

Rect Chip::carried(const Rect& attached, InstanceId id, const Pose& from, const Pose& to) const {
  if (!has_position(from.status) || !has_position(to.status)) return attached;
  const Rect from_centre = attached.moved(Xy{} - rect(id, from).centre());
  return turned(turned(from_centre, inverse(from.orientation)), to.orientation)
      .moved(rect(id, to).centre());
}

Rect Chip::rect(const Blockage& blockage, const Poses& at) const {
  const std::optional<InstanceId> id = blockage.instance;
  return id ? carried(blockage.rect, *id, poses[*id], at[*id]) : blockage.rect;
}

Rect Chip::core() const {
  std::optional<Rect> bounds;
  for (const Row& row : rows) extend(bounds, row.rect());
  return bounds.value_or(die);
}

Length Chip::grid() const {
  const Length made = library.manufacturing_grid;
  if (units_per_um == 0) return std::max<Length>(made, 1);
  const Length unit = std::max<Length>(kMicron / units_per_um, 1);
  // A grid that the DEF can only write every so often is not meant for it.
  constexpr Length kMostSteps = 10;
  const Length steps = made > 0 ? unit / std::gcd(made, unit) : 0;
  return steps > 0 && steps <= kMostSteps ? steps * made : unit;
}

Length Chip::row_height() const {
  Length least = 0;
  const auto offer = [&](Length height) {
    if (height > 0 && (least == 0 || height < least)) least = height;
  };
  for (const Row& row : rows) offer(row.site_size.y);
  if (least > 0) return least;
  for (const Site& site : library.sites) offer(site.pad ? 0 : site.size.y);
  if (least > 0) return least;
  for (const Master& master : library.masters) offer(master.size.y);
  return least;
}

double half_perimeter_um(const Chip& chip, const Poses& poses) {
  double sum = 0;
  for (NetId net = 0; net < chip.nets.count(); ++net) {
    std::optional<Rect> bounds;
    for (const Connection c : chip.nets[net]) {
      if (const std::optional<Xy> at = chip.position(c, poses)) extend(bounds, Rect::at(*at));
    }
    if (bounds) sum += chip.nets.weight[net] * to_um(bounds->size().x + bounds->size().y);
  }
  return sum;
}

}  // namespace wireloom::chip
