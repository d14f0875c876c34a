#pragma once

#include <filesystem>
#include <optional>

#include "wireloom/cli/command.h"
#include "wireloom/tabular/files/environment_file.h"

namespace wireloom::tools {

/// The flags with which pim-collect and pim-eval name an environment.
class EnvironmentFlags {
 public:
  explicit EnvironmentFlags(cli::Command& command) : command_(command) {
    command.option("--env NAME", name_,
                   fmt::format("{}, or a transition table", tabular::kBuiltInEnvironments));
    command.option("--starts FILE", starts_, "the start states and their probabilities");
    command.option("--step-limit N", step_limit_, "steps after which an episode is cut short",
                   {1, 1e7});
  }

  [[nodiscard]] std::optional<std::uint32_t> step_limit() const { return step_limit_; }

  tabular::Environment load() {
    if (!name_) throw UsageError("name the environment with --env");
    Monitor& monitor = command_.monitor();
    std::optional<tabular::Environment> environment = tabular::built_in_environment(*name_);
    if (!environment) environment = read_table(monitor);
    if (starts_) {
      read_starts(InputFile(*starts_, monitor), *environment);
    }
    if (step_limit_) environment->step_limit = *step_limit_;
    return std::move(*environment);
  }

 private:
  tabular::Environment read_table(Monitor& monitor) {
    std::error_code ignored;
    if (*name_ != "-" && !std::filesystem::exists(*name_, ignored)) {
      throw UsageError(fmt::format("--env: expected {} or a file, found {}",
                                   tabular::kBuiltInEnvironments, quote_excerpt(*name_)));
    }
    tabular::Environment table = tabular::read_environment(InputFile(*name_, monitor), monitor);
    if (!starts_) starts_ = tabular::starts_beside(*name_);
    if (!starts_) {
      monitor.note(
          fmt::format("episodes start in state {}, the table's first; --starts gives others",
                      quote_excerpt(table.states[table.starts[0].state])));
    }
    if (!step_limit_) {
      monitor.note(
          fmt::format("episodes last at most {} steps; see --step-limit", table.step_limit));
    }
    return table;
  }

  cli::Command& command_;
  std::optional<std::string> name_;
  std::optional<std::string> starts_;
  std::optional<std::uint32_t> step_limit_;
};

}  // namespace wireloom::tools
