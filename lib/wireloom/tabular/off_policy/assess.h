#pragma once

#include <optional>
#include <string>
#include <vector>

#include "wireloom/base/json.h"
#include "wireloom/tabular/files/q_table.h"
#include "wireloom/tabular/logged_rows.h"

namespace wireloom::tabular {

struct AssessOptions {
  double gamma = 1;
  std::optional<std::uint32_t> step_limit{};  ///< Else the one that the log shows, or 1000.
  std::uint32_t resamples = 1000;
  std::uint64_t seed = 1;
  int threads = 1;
};

/// A mean return with its 95% interval. The numbers are NaN if the log gives none.
struct Estimate {
  double value = 0;
  double low = 0;
  double high = 0;
  double effective_episodes = 0;
  bool supported = false;
};

/// What held-out episodes say of a policy.
struct Assessment {
  Estimate fitted_q;  ///< The one that we recommend.
  Estimate weighted_importance;
  Estimate doubly_robust;
  Estimate behaviour;
  Estimate gain;  ///< Fitted Q less the behaviour, in the same resamples.
  std::size_t episodes = 0;
  std::uint32_t step_limit = 0;
  double gamma = 1;
  double unlogged_chance = 0;
  std::vector<std::string> doubts;  ///< Why fitted Q is not supported.

  [[nodiscard]] Json json() const;
  [[nodiscard]] std::string table() const;  ///< A row for each estimator.
  [[nodiscard]] std::string plot() const;   ///< As SVG.
};

/// Estimates the return of the policy of one agent of `table`. `log` must have been read with its
/// episodes. See wireloom-offline(7).
Assessment assess_policy(LoggedRows log, const QTable& table, Id agent,
                         const AssessOptions& options, Monitor& monitor = Monitor::silent());

}  // namespace wireloom::tabular
