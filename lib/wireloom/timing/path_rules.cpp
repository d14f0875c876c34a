#include "wireloom/timing/path_rules.h"

#include <algorithm>

namespace wireloom::timing {
namespace {

using chip::PathException;

bool has_clock(const chip::PathPoints& points, ClockEdge at) {
  return points.edges[at.edge] && std::ranges::binary_search(points.clocks, at.clock);
}

bool starts_by_clock(const PathException& exception, ClockEdge launch) {
  return exception.from.empty() || has_clock(exception.from, launch);
}

// SDC's order: by kind, then the more specific, then the tighter.
auto precedence(const PathException& e) {
  return std::tuple(e.kind, !e.from.pins.empty(), !e.to.pins.empty(), !e.through.empty(),
                    !e.from.clocks.empty(), !e.to.clocks.empty(), -e.value);
}

}  // namespace

PathRules::PathRules(const Binding& binding)
    : binding_(binding),
      exceptions_(binding.constraints.exceptions),
      roles_(binding.chip.nets.connections.size()) {
  // A later one of the same paths replaces an earlier one.
  const auto paths = [&](std::uint32_t id) {
    const PathException& e = exceptions_[id];
    return std::tie(e.kind, e.from, e.through, e.to, e.end_edges);
  };
  const auto less = [&](std::uint32_t a, std::uint32_t b) { return paths(a) < paths(b); };
  std::set<std::uint32_t, decltype(less)> seen(less);
  for (std::uint32_t id = exceptions_.size(); id-- > 0;) {
    if (seen.insert(id).second) index(id);
  }
}

void PathRules::index(std::uint32_t exception) {
  const PathException& own = exceptions_[exception];
  has_max_delay_ |= own.kind == PathException::Kind::kMaxDelay;
  keeps_latency_ |= own.ignores_latency;
  const auto add = [&](const chip::PathPoints& points, Role role, Index* index) {
    for (const Connection pin : points.pins) {
      const ConnectionId id = binding_.connection(pin);
      if (id == kNone) continue;
      roles_[id] |= role;
      if (index != nullptr) (*index)[id].push_back(exception);
    }
  };
  const bool may_start_anywhere = own.from.empty() || !own.from.clocks.empty();
  const bool needs_no_progress = may_start_anywhere && own.through.empty();
  add(own.from, kFrom, &from_pins_);
  for (const chip::PathPoints& points : own.through)
    add(points, kThrough,
        may_start_anywhere && &points == own.through.data() ? &first_through_ : nullptr);
  add(own.to, kTo, needs_no_progress ? &to_pins_ : nullptr);
  if (needs_no_progress && (own.to.empty() || !own.to.clocks.empty()))
    to_clocks_.push_back(exception);
}

bool PathRules::has(const chip::PathPoints& points, PinEdge at) const {
  return points.edges[at.edge] && std::ranges::binary_search(points.pins, binding_.pin(at.pin));
}

TagId PathRules::intern(Tag tag) {
  std::ranges::sort(tag.progress);
  tag.progress.erase(std::ranges::unique(tag.progress).begin(), tag.progress.end());
  for (const auto [exception, passed] : tag.progress) {
    const PathException& own = exceptions_[exception];
    if (own.kind == PathException::Kind::kFalsePath && passed == own.through.size() &&
        own.to.empty() && own.end_edges == chip::kBothEdges)
      return kNone;
  }
  const auto [known, is_new] = ids_.try_emplace(std::move(tag), tags_.size());
  if (is_new) tags_.push_back(&known->first);
  return known->second;
}

TagId PathRules::start(ClockEdge launch, double latency_ns, std::initializer_list<PinEdge> pins) {
  Tag tag{launch, keeps_latency_ ? latency_ns : 0};
  for (const PinEdge at : pins) {
    if ((roles_[at.pin] & kFrom) == 0) continue;
    for (const std::uint32_t exception : from_pins_.at(at.pin)) {
      if (exceptions_[exception].from.edges[at.edge]) tag.progress.push_back({exception, 0});
    }
  }
  return intern(std::move(tag));
}

TagId PathRules::advance(TagId tag, PinEdge at) {
  Tag next = *tags_[tag];
  for (auto& [exception, passed] : next.progress) {
    const std::vector<chip::PathPoints>& through = exceptions_[exception].through;
    if (passed < through.size() && has(through[passed], at)) ++passed;
  }
  if (const auto found = first_through_.find(at.pin); found != first_through_.end()) {
    for (const std::uint32_t exception : found->second) {
      const PathException& own = exceptions_[exception];
      if (own.through[0].edges[at.edge] && starts_by_clock(own, next.launch) &&
          std::ranges::count(next.progress, exception, &Tag::Progress::exception) == 0)
        next.progress.push_back({exception, 1});
    }
  }
  return intern(std::move(next));
}

const PathException* PathRules::at_end(TagId tag, PinEdge end, ClockEdge capture) const {
  const Tag& path = *tags_[tag];
  const PathException* best = nullptr;
  const auto consider = [&](const PathException& e) {
    const bool ends_here = e.to.empty() || has_clock(e.to, capture) || has(e.to, end);
    if (ends_here && e.end_edges[end.edge] &&
        (best == nullptr || precedence(e) > precedence(*best)))
      best = &e;
  };
  for (const auto [exception, passed] : path.progress) {
    if (passed == exceptions_[exception].through.size()) consider(exceptions_[exception]);
  }
  const auto consider_all = [&](const std::vector<std::uint32_t>& ids) {
    for (const std::uint32_t id : ids) {
      if (starts_by_clock(exceptions_[id], path.launch)) consider(exceptions_[id]);
    }
  };
  consider_all(to_clocks_);
  if (const auto found = to_pins_.find(end.pin); found != to_pins_.end())
    consider_all(found->second);
  return best;
}

}  // namespace wireloom::timing
