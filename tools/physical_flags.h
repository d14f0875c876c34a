#pragma once

// The constraints of the physical mode, which place-macros obeys and plc-cost checks.

#include "wireloom/cli/command.h"
#include "wireloom/cost/physical_rules.h"
#include "wireloom/formats/floorplan_file.h"

namespace wireloom::tools {

class PhysicalFlags {
 public:
  void add_flags(cli::Command& command) {
    command.choice<bool>(
        "--mode", physical_, {{"proxy", false}, {"physical", true}},
        "physical adds a real flow's constraints, and is the default if any is given");
    command.option("--floorplan FILE", file_, "a file of constraints: see wireloom-floorplan(5)");
    add_rule_flags(command);
  }

  void add_rule_flags(cli::Command& command) {
    const cli::Range length{0, kMaxMagnitude};
    command.option("--channel UM", channel_um_, "least gap between macros and to the edge", length);
    command.option("--halo UM", halo_um_, "room around every macro", length);
    command.option("--keep-out X0,Y0,X1,Y1", keep_outs_, "a box that no macro may overlap");
    command.option("--fence PATTERN=X0,Y0,X1,Y1", fences_,
                   "a box that the macros named so must stay in");
    command.option("--fix PATTERN", fixed_, "keep the macros named so where they are");
  }

  /// The floorplan with the flags added, or nothing in the proxy mode.
  [[nodiscard]] std::optional<Floorplan> floorplan(Monitor& monitor) const {
    const bool has_rules =
        channel_um_ || halo_um_ || !keep_outs_.empty() || !fences_.empty() || !fixed_.empty();
    if (!physical_.value_or(file_ || has_rules)) {
      if (has_rules) throw UsageError("--mode proxy would ignore the constraints that are given");
      if (file_) monitor.warn("--mode proxy ignores the floorplan");
      return std::nullopt;
    }
    Floorplan plan;
    if (file_)
      plan = formats::read_floorplan(InputFile(*file_, monitor), formats::FloorplanNets::kSkip);
    if (!file_) plan.file = "the command line";
    if (channel_um_) plan.channel_um = channel_um_;
    if (halo_um_)
      plan.rules.push_back(
          {.pattern = "*", .halo = Halo{*halo_um_, *halo_um_, *halo_um_, *halo_um_}});
    for (const std::string& pattern : fixed_)
      plan.rules.push_back({.pattern = pattern, .fixed = true});
    for (const std::string& box : keep_outs_)
      plan.keep_outs.push_back({parse_box("--keep-out", box), true});
    for (const std::string& fence : fences_) {
      const std::size_t equals = fence.rfind('=');
      if (equals == std::string::npos)
        throw UsageError("--fence: expected PATTERN=X0,Y0,X1,Y1, found " + quote_excerpt(fence));
      plan.rules.push_back({.pattern = fence.substr(0, equals), .fence = plan.fences.size()});
      plan.fences.push_back(
          {fence.substr(0, equals), {parse_box("--fence", fence.substr(equals + 1))}});
    }
    return plan;
  }

 private:
  static Box parse_box(std::string_view flag, std::string_view text) {
    try {
      const std::vector<double> v =
          cli::parse_list<double>(text, 4, {-kMaxMagnitude, kMaxMagnitude});
      if (v[0] >= v[2] || v[1] >= v[3])
        throw UsageError("give the lower left corner first, then the upper right");
      return {v[0], v[1], v[2], v[3]};
    } catch (const UsageError& error) {
      throw UsageError(fmt::format("{}: {}", flag, error.what()));
    }
  }

  std::optional<bool> physical_;
  std::optional<std::string> file_;
  std::optional<double> channel_um_;
  std::optional<double> halo_um_;
  std::vector<std::string> keep_outs_;
  std::vector<std::string> fences_;
  std::vector<std::string> fixed_;
};

}  // namespace wireloom::tools
