#include "wireloom/flow/verilog_floorplan.h"

#include <unordered_map>
#include <utility>

#include "wireloom/base/random.h"
#include "wireloom/base/tally.h"

namespace wireloom::flow {
namespace {

using chip::kNone;

// Pairs the DEF's names with the Verilog's: as spelled, then plain, then as synthesis renames them.
class Pairing {
 public:
  Pairing(const NameTable& verilog, const NameTable& def, chip::NameStyle def_style)
      : partner_(def.size(), kNone), taken_(verilog.size(), false) {
    for (std::uint32_t id = 0; id < def.size(); ++id) {
      if (const auto found = verilog.find(def[id])) pair(id, *found);
    }
    pair_by_key(verilog, def, def_style, false);
    const std::size_t alike = pairs_;
    pair_by_key(verilog, def, def_style, true);
    renamed_ = pairs_ - alike;
  }

  /// kNone if the DEF's name has no partner.
  std::uint32_t operator[](std::uint32_t def_id) const { return partner_[def_id]; }
  [[nodiscard]] std::size_t renamed() const { return renamed_; }

 private:
  void pair(std::uint32_t def_id, std::uint32_t verilog_id) {
    partner_[def_id] = verilog_id;
    taken_[verilog_id] = true;
    ++pairs_;
  }

  void pair_by_key(const NameTable& verilog, const NameTable& def, chip::NameStyle def_style,
                   bool underscores) {
    if (pairs_ == def.size()) return;
    const auto key = [&](chip::NameStyle style, std::string_view name) {
      std::string text = style.plain(name);
      std::replace_if(
          text.begin(), text.end(),
          [&](char c) { return underscores && (c == '[' || c == ']' || c == '.' || c == '/'); },
          '_');
      return text;
    };
    struct Candidates {
      std::uint32_t def;
      std::uint32_t verilog = kNone;
      bool unique = true;
    };
    NameTable keys;
    std::vector<Candidates> candidates;
    for (std::uint32_t id = 0; id < def.size(); ++id) {
      if (partner_[id] != kNone) continue;
      const std::uint32_t index = keys.intern(key(def_style, def[id]));
      if (index < candidates.size()) candidates[index].unique = false;
      if (index == candidates.size()) candidates.push_back({id});
    }
    for (std::uint32_t id = 0; id < verilog.size(); ++id) {
      const auto index = taken_[id] ? std::nullopt : keys.find(key({}, verilog[id]));
      if (index && std::exchange(candidates[*index].verilog, id) != kNone)
        candidates[*index].unique = false;
    }
    for (const Candidates& c : candidates) {
      if (c.unique && c.verilog != kNone) pair(c.def, c.verilog);
    }
  }

  std::vector<std::uint32_t> partner_;
  std::vector<bool> taken_;
  std::size_t pairs_ = 0;
  std::size_t renamed_ = 0;
};

// Returns the chip's instance for each of the DEF's. One that the Verilog lacks is added, since
// taps, fillers and logos take room.
std::vector<std::uint32_t> adopt_instances(Chip& chip, const Chip& def, const Pairing& pairing) {
  std::vector<std::uint32_t> adopted;
  for (std::uint32_t id = 0; id < def.instance_count(); ++id) {
    const chip::MasterId stated = def.masters[id];
    const chip::Master& master = chip.library.masters[stated];
    std::uint32_t ours = pairing[id];
    if (ours == kNone) {
      if (is_block(master.kind) && chip.library.signal_pin_count(stated) > 0) {
        throw InputError({def.file}, fmt::format("the Verilog has no macro {}",
                                                 quote_excerpt(def.instance_names[id])));
      }
      ours = chip.instance_names.intern(def.instance_names[id]);
      chip.add_instance(stated);
    } else if (is_block(master.kind) && chip.masters[ours] != stated) {
      throw InputError({def.file},
                       fmt::format("macro {} is a {} here, but a {} in the Verilog",
                                   quote_excerpt(def.instance_names[id]),
                                   quote_excerpt(chip.library.master_name(stated)),
                                   quote_excerpt(chip.library.master_name(chip.masters[ours]))));
    }
    chip.poses[ours] = def.poses[id];
    adopted.push_back(ours);
  }
  return adopted;
}

// Maps the DEF's nets to the chip's if they join the same pins, as they do while the Verilog has
// not changed. A net counts as the sum of its ends' hashes.
std::optional<std::vector<NetId>> pair_nets(const Chip& chip, const Chip& def,
                                            std::span<const InstanceId> adopted,
                                            const Pairing& ports) {
  const auto hash = [](Connection c) { return mix_bits(c.instance, c.pin); };
  std::unordered_map<std::uint64_t, NetId> ours;
  for (NetId net = 0; net < chip.nets.count(); ++net) {
    std::uint64_t sum = 0;
    for (const Connection c : chip.nets[net]) sum += hash(c);
    if (chip.nets[net].size() > 1) ours.emplace(sum, net);
  }
  std::vector<NetId> paired(def.nets.count(), kNone);
  std::size_t found = 0;
  for (NetId net = 0; net < def.nets.count(); ++net) {
    if (def.nets[net].size() < 2) continue;
    std::uint64_t sum = 0;
    for (const Connection c : def.nets[net])
      sum += hash(c.is_port() ? Connection{c.instance, ports[c.pin]}
                              : Connection{adopted[c.instance], c.pin});
    if (!ours.contains(sum)) return std::nullopt;
    paired[net] = ours[sum];
    ++found;
  }
  return found == ours.size() && def.nets.count() > 0 ? std::optional(paired) : std::nullopt;
}

void renumber_text(formats::DefText& text, const Chip& chip, const Chip& def,
                   std::span<const InstanceId> adopted, const Pairing& ports) {
  const auto components = std::exchange(text.components, {});
  text.components.resize(chip.instance_count());
  for (InstanceId id = 0; id < adopted.size(); ++id) {
    text.components[adopted[id]] = components[id];
    if (formats::in_style(def.style, chip.instance_names[adopted[id]]) != def.instance_names[id])
      text.instance_spellings[adopted[id]] = def.instance_names[id];
  }
  const auto pins = std::exchange(text.pins, {});
  text.pins.resize(chip.ports.size());
  for (chip::PortId id = 0; id < def.ports.size(); ++id) {
    if (ports[id] == kNone) continue;
    text.pins[ports[id]] = pins[id];
    text.port_spellings[ports[id]] = def.port_names[id];
  }
  for (auto& [id, range] : text.mentions) id = adopted[id];
  for (auto& shape : text.tied_shapes) shape.instance = adopted[shape.instance];
  const std::optional<std::vector<NetId>> nets = pair_nets(chip, def, adopted, ports);
  text.has_other_nets = !nets;
  if (!nets) return;
  for (auto& [net, range] : text.wires) net = (*nets)[net];
  std::erase_if(text.wires, [](const auto& wire) { return wire.first == kNone; });
}

}  // namespace

void adopt_floorplan(Chip& chip, Chip def, formats::DefText& text, Monitor& monitor) {
  const Pairing instances(chip.instance_names, def.instance_names, def.style);
  text.first_not_in_verilog = chip.instance_count();
  const std::vector<InstanceId> adopted = adopt_instances(chip, def, instances);
  for (const auto& [id, rules] : def.rules) chip.rules[adopted[id]] = rules;
  for (InstanceId id = 0; id < def.region_by_instance.size(); ++id)
    chip.set_region(adopted[id], def.region_of(id));
  for (const auto& [pattern, region] : def.region_patterns) chip.add_to_region(pattern, region);
  for (chip::Blockage& blockage : def.blockages) {
    if (blockage.instance) blockage.instance = adopted[*blockage.instance];
  }
  for (chip::SupplyNet& net : def.supplies) {
    net.connections.clear();
    chip.supplies.push_back(std::move(net));
  }
  const Pairing ports(chip.port_names, def.port_names, def.style);
  renumber_text(text, chip, def, adopted, ports);
  Tally lonely;
  for (std::uint32_t id = 0; id < def.ports.size(); ++id) {
    if (ports[id] == kNone) {
      lonely.add(def.port_names[id]);
    } else {
      chip.ports[ports[id]].wanted_shape = def.ports[id].wanted_shape;
      chip.poses.ports[ports[id]] = def.poses.ports[id];
    }
  }
  lonely.warn(monitor, def.file, "pin", "that the Verilog lacks");
  if (instances.renamed() + ports.renamed() > 0) {
    monitor.note(
        fmt::format("paired {} and {} with the Verilog's by reading '[', ']', '.' and '/' as '_'",
                    counted(instances.renamed(), "component"), counted(ports.renamed(), "pin")));
  }

  chip.units_per_um = def.units_per_um;
  chip.die = def.die;
  chip.rows = std::move(def.rows);
  chip.tracks = std::move(def.tracks);
  chip.blockages = std::move(def.blockages);
  chip.regions = std::move(def.regions);
  chip.ignored.merge(def.ignored);
  if (def.nets.count() > 0) chip.ignored["DEF net"] = def.nets.count();
}

}  // namespace wireloom::flow
