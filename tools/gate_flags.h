#pragma once

#include "wireloom/cli/command.h"
#include "wireloom/cost/baseline.h"

namespace wireloom::tools {

/// The flags of the tools that compare their figures with those of an earlier run.
struct GateFlags {
  std::optional<std::string> baseline;
  std::optional<std::string> junit;
  cost::Tolerance tolerance;

  /// `gated` names the figure, with examples of a tolerance.
  void add_flags(cli::Command& command, const std::string& gated) {
    command.option("--baseline FILE", baseline, "exit 1 if worse than this --json output");
    command.custom("--tolerance T", "allowed rise of " + gated + " (default: 0)",
                   [this](std::string_view text) {
                     const bool percent = text.ends_with('%');
                     text.remove_suffix(percent ? 1 : 0);
                     const auto amount = cli::parse_value<double>(text, cli::kNotNegative);
                     tolerance = {percent ? amount / 100 : amount, percent};
                   });
    command.option("--junit FILE", junit, "write the verdicts as JUnit XML");
  }

  [[nodiscard]] std::optional<InputFile> open_baseline(cli::Command& command) const {
    if (baseline) return InputFile(*baseline, command.monitor());
    if (command.given("--tolerance")) throw UsageError("--tolerance needs --baseline");
    return std::nullopt;
  }
};

}  // namespace wireloom::tools
