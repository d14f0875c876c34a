#pragma once

#include <map>
#include <unordered_map>
#include <vector>

#include "wireloom/timing/binding.h"

namespace wireloom::timing {

using TagId = std::uint32_t;

/// What sets the paths that reach a pin apart from one another. Each tag has its own arrival.
struct Tag {
  struct Progress {
    std::uint32_t exception = 0;
    std::uint32_t passed = 0;  ///< Of its -through lists.

    auto operator<=>(const Progress&) const = default;
  };

  ClockEdge launch;
  /// Of the launch, where an exception will take it off. As in OpenSTA, that of the source stays.
  double latency_ns = 0;
  std::vector<Progress> progress = {};  ///< Sorted.

  auto operator<=>(const Tag&) const = default;
};

/// Follows paths through the exceptions. Borrows the binding.
class PathRules {
 public:
  struct PinEdge {
    ConnectionId pin;
    Edge edge;
  };

  explicit PathRules(const Binding& binding);

  [[nodiscard]] const Tag& operator[](TagId id) const { return *tags_[id]; }

  /// Paths without a clock matter only if there is one.
  [[nodiscard]] bool has_max_delay() const { return has_max_delay_; }
  [[nodiscard]] bool is_named(ConnectionId id) const { return roles_[id] != 0; }
  [[nodiscard]] bool is_through(ConnectionId id) const { return (roles_[id] & kThrough) != 0; }

  // These give kNone once a path is sure to be false.
  TagId start(ClockEdge launch, double latency_ns, std::initializer_list<PinEdge> pins);
  TagId pass(TagId tag, PinEdge at) {
    return tag != kNone && is_through(at.pin) ? advance(tag, at) : tag;
  }

  /// The one that decides a path's end, or null.
  [[nodiscard]] const chip::PathException* at_end(TagId tag, PinEdge end, ClockEdge capture) const;

 private:
  enum Role : std::uint8_t { kFrom = 1, kThrough = 2, kTo = 4 };
  using Index = std::unordered_map<ConnectionId, std::vector<std::uint32_t>>;

  void index(std::uint32_t exception);
  TagId advance(TagId tag, PinEdge at);
  TagId intern(Tag tag);
  [[nodiscard]] bool has(const chip::PathPoints& points, PinEdge at) const;

  const Binding& binding_;
  const std::vector<chip::PathException>& exceptions_;
  bool has_max_delay_ = false;
  bool keeps_latency_ = false;
  std::vector<std::uint8_t> roles_;  // By connection.
  Index from_pins_;
  Index first_through_;  // Of those that name no pin to start from.
  Index to_pins_;        // Of those that need no progress, as are the next.
  std::vector<std::uint32_t> to_clocks_;
  std::map<Tag, TagId> ids_;
  std::vector<const Tag*> tags_;
};

}  // namespace wireloom::timing
