#include "wireloom/flow/placer/unbuffered.h"

#include <numeric>
#include <utility>

#include "wireloom/base/text.h"

namespace wireloom::flow {
namespace {

enum class Role : std::uint8_t { kOther, kBuffer, kTie };

Role role_of(const chip::Library& library, const chip::Liberty& liberty, chip::MasterId master) {
  int inputs = 0;
  int outputs = 0;
  for (const chip::MasterPin& pin : library.pins_of(master)) {
    if (!pin.supply()) ++(pin.direction == Direction::kOutput ? outputs : inputs);
  }
  if (!is_cell(library.masters[master].kind) || outputs == 0) return Role::kOther;
  if (inputs == 0) return Role::kTie;
  if (inputs != 1 || outputs != 1) return Role::kOther;
  const std::string_view name = library.master_name(master);
  if (const chip::Cell* cell = liberty.find(name))
    return cell->is_buffer() ? Role::kBuffer : Role::kOther;
  for (std::size_t at = 0; at < name.size(); ++at) {
    if (equals_ignoring_case(name.substr(at, 3), "buf")) return Role::kBuffer;
  }
  return Role::kOther;
}

// Each net with the one that it joins once the buffers are gone, sorted by the latter.
template <typename RoleOf>
std::vector<std::pair<NetId, NetId>> joined_nets(const Chip& chip, const RoleOf& role,
                                                 Poses& poses) {
  std::vector<NetId> leader(chip.nets.count());
  std::iota(leader.begin(), leader.end(), 0);
  const auto find = [&](NetId net) {
    while (leader[net] != net) net = leader[net] = leader[leader[net]];
    return net;
  };
  std::vector<NetId> first_net(chip.instance_count(), chip::kNone);
  for (NetId net = 0; net < chip.nets.count(); ++net) {
    for (const Connection c : chip.nets[net]) {
      if (role(c) != Role::kBuffer) continue;
      if (const NetId other = std::exchange(first_net[c.instance], net); other != chip::kNone) {
        // The net before the buffer lends its name and weight.
        const auto [before, after] = chip.drives(c) ? std::pair(other, net) : std::pair(net, other);
        leader[find(after)] = find(before);
      }
      poses[c.instance].status = Status::kRemoved;
    }
  }
  std::vector<std::pair<NetId, NetId>> parts(chip.nets.count());
  for (NetId net = 0; net < chip.nets.count(); ++net) parts[net] = {find(net), net};
  std::ranges::sort(parts);
  return parts;
}

}  // namespace

Chip without_buffers(const Chip& chip, const chip::Liberty& liberty,
                     std::span<const std::uint8_t> dropped, Poses poses) {
  std::vector<Role> roles(chip.library.masters.size());
  for (chip::MasterId master = 0; master < chip.library.details.size(); ++master)
    roles[master] = role_of(chip.library, liberty, master);
  const auto role = [&](Connection c) {
    return c.is_port() || is_fixed(poses[c.instance].status) ? Role::kOther
                                                             : roles[chip.masters[c.instance]];
  };
  const std::vector<std::pair<NetId, NetId>> parts = joined_nets(chip, role, poses);

  Chip made = chip;
  chip::Nets& nets = made.nets = {};
  auto part = parts.begin();
  for (NetId net = 0; net < chip.nets.count(); ++net) {
    bool is_gone = !dropped.empty() && dropped[net] != 0;
    for (; part != parts.end() && part->first == net; ++part) {
      for (const Connection c : chip.nets[part->second]) {
        is_gone |= role(c) == Role::kTie;
        if (c.is_port() || poses[c.instance].status != Status::kRemoved)
          nets.connections.push_back(c);
      }
    }
    if (is_gone) nets.connections.resize(nets.start.back());
    nets.end_net(chip.nets.name[net], chip.nets.weight[net], chip.nets.clock[net] != 0);
  }
  made.poses = std::move(poses);
  return made;
}

}  // namespace wireloom::flow
