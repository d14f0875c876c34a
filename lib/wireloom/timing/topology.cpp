#include "wireloom/timing/topology.h"

#include <fmt/format.h>

#include <numeric>

#include "wireloom/base/tally.h"

namespace wireloom::timing {

Topology::Topology(const Binding& binding, const CellArcs& arcs, const ClockNetwork& clocks,
                   const PathRules& rules, bool skip_buffers, Monitor& monitor)
    : binding_(binding), cell_arcs_(arcs), clocks_(clocks) {
  const chip::Nets& nets = binding.chip.nets;
  driver_counts_.resize(nets.count());
  for (ConnectionId id = 0; id < nets.connections.size(); ++id) {
    std::uint8_t& count = driver_counts_[binding.net(id)];
    if (binding.drives(id) && count < UINT8_MAX) ++count;
  }
  roots_.resize(nets.count());
  std::iota(roots_.begin(), roots_.end(), 0);
  if (skip_buffers) {
    find_removable_buffers(rules);
    find_roots();
  }
  net_start_.reserve(nets.count() + 1);
  for (NetId net = 0; net < nets.count(); ++net) {
    net_start_.push_back(drivers_.size());
    if (roots_[net] == net) add_drivers(net);
  }
  net_start_.push_back(drivers_.size());
  drivers_.push_back({kNone, 0});
  arcs_.reserve(nets.connections.size());
  for (std::uint32_t driver = 0; driver < size(); ++driver) {
    drivers_[driver].first_arc = arcs_.size();
    const ConnectionId own = drivers_[driver].pin;
    const NetId net = binding.net(own);
    add_arcs(own);
    if (has_one_driver(net) || driver != net_start_[net]) continue;
    const auto others = std::span(drivers_).subspan(driver, net_start_[net + 1] - driver);
    for (ConnectionId id = nets.start[net]; id < nets.start[net + 1]; ++id) {
      if (binding.drives(id) && std::ranges::count(others, id, &Driver::pin) == 0) add_arcs(id);
    }
  }
  drivers_.back().first_arc = arcs_.size();
  levelise(monitor);
}

// As OpenROAD's remove_buffers does, it spares those that are fixed or that constraints name.
void Topology::find_removable_buffers(const PathRules& rules) {
  const Chip& chip = binding_.chip;
  behind_.assign(chip.nets.connections.size(), kNone);
  const auto is_plain = [&](ConnectionId id) {
    return id != kNone && has_one_driver(binding_.net(id)) && !clocks_.reaches(binding_.net(id)) &&
           !rules.is_named(id) && !binding_.is_disabled(id);
  };
  for (InstanceId id = 0; id < chip.instance_count(); ++id) {
    const chip::Cell* cell = binding_.cell(id);
    if (cell == nullptr || !cell->is_buffer() || !is_cell(chip.master_of(id).kind) ||
        is_fixed(chip.poses[id].status) || cell_arcs_.of(id).size() != 1)
      continue;
    const ConnectionId in = binding_.connection(id, cell_arcs_.of(id)[0].from);
    const ConnectionId out = binding_.connection(id, cell_arcs_.of(id)[0].to);
    if (!is_plain(in) || !is_plain(out) || !binding_.drives(out)) continue;
    behind_[in] = binding_.net(out);
    roots_[binding_.net(out)] = kNone;
  }
}

// A ring of buffers alone gets no root.
void Topology::find_roots() {
  const chip::Nets& nets = binding_.chip.nets;
  std::vector<NetId> pending;
  for (NetId root = 0; root < nets.count(); ++root) {
    if (roots_[root] == root) pending.push_back(root);
    while (!pending.empty()) {
      const NetId net = pending.back();
      pending.pop_back();
      roots_[net] = root;
      for (ConnectionId id = nets.start[net]; id < nets.start[net + 1]; ++id) {
        if (behind_[id] != kNone) pending.push_back(behind_[id]);
      }
    }
  }
}

void Topology::add_loads(std::uint32_t driver, std::vector<ConnectionId>& loads) const {
  const chip::Nets& nets = binding_.chip.nets;
  const NetId root = binding_.net(pin(driver));
  std::vector<NetId> pending;
  for (NetId net = root;; net = pending.back(), pending.pop_back()) {
    for (ConnectionId id = nets.start[net]; id < nets.start[net + 1]; ++id) {
      if (!behind_.empty() && behind_[id] != kNone) {
        pending.push_back(behind_[id]);
      } else if (net == root ? id != pin(driver) : !binding_.drives(id)) {
        loads.push_back(id);
      }
    }
    if (pending.empty()) return;
  }
}

void Topology::add_drivers(NetId net) {
  constexpr std::size_t kMostInouts = 8;  // Each repeats the whole net. More join the first driver.
  const chip::Nets& nets = binding_.chip.nets;
  const std::size_t first = drivers_.size();
  for (ConnectionId id = nets.start[net]; id < nets.start[net + 1] && drivers_.size() == first;
       ++id) {
    if (binding_.drives(id) && !binding_.listens(id)) drivers_.push_back({id});
  }
  for (ConnectionId id = nets.start[net]; id < nets.start[net + 1]; ++id) {
    if (binding_.drives(id) && binding_.listens(id) && drivers_.size() - first <= kMostInouts)
      drivers_.push_back({id});
  }
}

void Topology::add_arcs(ConnectionId output) {
  const Connection pin = binding_.pin(output);
  if (pin.is_port()) return arcs_.push_back({output, output});
  if (binding_.is_disabled(output)) return;
  for (const ActiveArc& active : cell_arcs_.into(pin.instance, binding_.cell_pin(pin))) {
    const ConnectionId from = binding_.connection(pin.instance, active.from);
    if (active.kind >= ArcKind::kPresetOrClear || (from != kNone && binding_.is_disabled(from)))
      continue;
    const std::size_t before = arcs_.size();
    const bool is_ideal = active.kind == ArcKind::kLaunch && !clocks_.at(from).empty();
    if (from != kNone && !is_ideal && active.kind != ArcKind::kLatchData)
      for_each_source(from, [&](std::uint32_t source) {
        arcs_.push_back({from, output, &active, source});
      });
    if (arcs_.size() == before) arcs_.push_back({from, output, &active});
  }
}

// A search from each driver back to its sources, which cuts an arc that leads into the search's own
// path.
void Topology::levelise(Monitor& monitor) {
  constexpr std::uint32_t kOnPath = kNone - 1;
  std::vector<std::uint32_t> levels(size(), kNone);
  struct Visit {
    std::uint32_t driver;
    std::uint32_t next_arc;
    std::uint32_t level;
  };
  std::vector<Visit> path;
  const auto enter = [&](std::uint32_t driver) {
    levels[driver] = kOnPath;
    path.push_back({driver, drivers_[driver].first_arc, 0});
  };
  Tally loops;
  // An arc that constants have closed makes no real loop, so it goes first, and without a warning.
  const auto cut_loop = [&](const Arc& last) {
    std::size_t at = path.size() - 1;
    const auto is_closed = [&] { return arcs_[path[at].next_arc].active->pairs == 0; };
    while (!is_closed() && path[at].driver != last.source) --at;
    if (!is_closed()) {
      at = path.size() - 1;
      loops.add(binding_.chip.plain_name(binding_.pin(last.from)));
    }
    arcs_[path[at].next_arc++].is_cut = true;
    for (; path.size() > at + 1; path.pop_back()) levels[path.back().driver] = kNone;
  };
  for (std::uint32_t start = 0; start < size(); ++start) {
    if (levels[start] == kNone) enter(start);
    while (!path.empty()) {
      Visit& visit = path.back();
      if (visit.next_arc == drivers_[visit.driver + 1].first_arc) {
        levels[visit.driver] = visit.level;
        path.pop_back();
        continue;
      }
      const Arc& arc = arcs_[visit.next_arc];
      if (arc.source != kNone && levels[arc.source] == kNone) {
        enter(arc.source);
        continue;
      }
      if (arc.source != kNone && levels[arc.source] == kOnPath) {
        cut_loop(arc);
        continue;
      }
      ++visit.next_arc;
      if (arc.source != kNone) visit.level = std::max(visit.level, levels[arc.source] + 1);
    }
  }
  loops.warn(monitor, binding_.chip.file, "combinational loop",
             "cut, and no path is timed onward from");

  order_by(levels);
}

void Topology::order_by(std::span<const std::uint32_t> levels) {
  level_start_.assign((levels.empty() ? 0 : std::ranges::max(levels)) + 2, 0);
  for (const std::uint32_t level : levels) ++level_start_[level + 1];
  std::partial_sum(level_start_.begin(), level_start_.end(), level_start_.begin());
  std::vector<std::uint32_t> next = level_start_;
  order_.resize(size());
  for (std::uint32_t driver = 0; driver < size(); ++driver) order_[next[levels[driver]]++] = driver;
  // Like gates in a row share their tables, and the processor foresees their branches. They are
  // sorted in blocks, since a netlist's own order keeps neighbours close in memory.
  constexpr std::uint32_t kBlock = 1024;
  const auto kind = [&](std::uint32_t driver) {
    return std::pair(binding_.pin(pin(driver)).pin, driver);
  };
  for (std::size_t level = 0; level + 1 < level_start_.size(); ++level) {
    for (std::uint32_t first = level_start_[level]; first < level_start_[level + 1];
         first += kBlock)
      std::ranges::sort(
          std::span(order_).subspan(first, std::min(kBlock, level_start_[level + 1] - first)), {},
          kind);
  }
}

}  // namespace wireloom::timing
