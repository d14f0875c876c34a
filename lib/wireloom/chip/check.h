#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "wireloom/chip/chip.h"

// The one check of a real design's legality. chip-check(1) describes each rule.

namespace wireloom::chip {

enum class Rule : std::uint8_t {
  kUnplaced,
  kFixed,
  kOverlap,
  kCore,
  kSite,
  kRails,
  kSymmetry,
  kHalo,
  kChannel,
  kRegion,
  kBlockage,
  kSoftBlockage,
  kPartialBlockage,
  kEdgeSpacing,
  kOneSiteGap,
  kGrid,
  kTracks,
  kPin,
};
constexpr int kRuleCount = static_cast<int>(Rule::kPin) + 1;

/// A word for tables, such as "one-site-gap".
std::string_view rule_name(Rule rule);

struct Violation {
  Rule rule;
  Rect where;
  std::vector<InstanceId> instances = {};
  std::vector<PortId> ports = {};
  std::string text = {};  ///< It names them, and the place.
};

/// By rule. An object is listed once for each rule that it breaks, so a heap of cells costs no more
/// than a placement does.
std::vector<Violation> check(const Chip& chip, const Poses& poses);

/// Only those of the ports.
std::vector<Violation> check_ports(const Chip& chip, const Poses& poses);

/// Whether all that it concerns was fixed as the chip was read, so that no placer could mend it.
bool is_among_fixed(const Violation& violation, const Chip& chip);

/// The first few, and how many more there are.
std::vector<std::string> describe(std::span<const Violation> violations);

/// What is no violation but worth a look: cells outside their guides, or in soft halos.
std::vector<std::string> remarks(const Chip& chip, const Poses& poses);

}  // namespace wireloom::chip
