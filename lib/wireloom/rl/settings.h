#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "wireloom/rl/snapshot.h"

namespace wireloom::rl {

enum class Schedule : std::uint8_t { kLinear, kCosine, kConstant };
/// Only hard macros take turns, so the last two come to the same.
enum class NodeOrder : std::uint8_t { kLargestFirst, kRandom, kRandomNodes };

/// How the episodes worth keeping are finished, and what follows from them.
struct Finishing {
  int moves = 400;  ///< Of annealing, for each cluster.
  int growth = 1;   ///< When evaluations stop gaining, the moves double up to this factor.
  bool reanchor = true;
};

/// All that decides the course of a run, with the small policy's defaults. wireloom-rl(7) explains
/// each.
struct TrainSettings {
  Rules rules;
  NodeOrder node_order = NodeOrder::kLargestFirst;
  int episodes = 16;
  int batch_size = 266;
  int replicas = 1;
  int shards = 16;
  int epochs = 2;
  double learning_rate = 0.01;
  Schedule schedule = Schedule::kLinear;
  int decay_iterations = 300;
  double adam_epsilon = 1e-8;
  double ratio_clipping = 0.2;
  double value_weight = 0.5;
  double entropy_weight = 0.003;
  double entropy_boost = 0;
  double gradient_clipping = 1;
  double discount = 1;
  bool use_gae = false;
  bool use_td_lambda_return = false;
  double lambda = 0.95;
  double kl_weight = 0;
  double value_clipping = 0;
  double log_probability_clipping = 0;
  double policy_l2 = 0;
  double value_l2 = 0;
  double shared_l2 = 0;
  int value_warmup_steps = 0;
  int finish_interval = 50;
  Finishing finishing;
};

/// When a run stops and saves. None of it changes the run's course, so it may change on resuming.
struct Limits {
  std::optional<std::uint64_t> iterations;   ///< Of the whole run.
  std::optional<std::uint64_t> pause_after;  ///< Iterations of this call.
  std::optional<double> time_limit_s;        ///< Of this call.
  std::optional<double> target_cost;         ///< For every task.
  std::optional<std::uint64_t> patience;     ///< Evaluations without a new best.

  double checkpoint_interval_s = 30;
  std::uint64_t checkpoint_interval = 100'000;  ///< These three count gradient steps.
  std::uint64_t policy_save_interval = 1000;
  std::uint64_t summary_interval = 200;
};

/// A setting by the name of its flag, without the dashes in front.
struct NamedValue {
  std::string name;
  std::string value;

  bool operator==(const NamedValue&) const = default;
};

bool is_among(std::span<const NamedValue> values, std::string_view name);

/// One setting as text. Flags, presets, gin bindings and stored files all go through this.
struct Setting {
  std::string_view name;
  std::string word;  ///< For the value in --help; empty for a switch.
  std::string_view help;
  std::function<void(std::string_view)> set;  ///< Throws a UsageError that says what it expects.
  std::function<std::string()> get;
};

/// They refer to the argument.
std::vector<Setting> settings_of(Rules& rules);
std::vector<Setting> settings_of(Finishing& finishing);
std::vector<Setting> settings_of(TrainSettings& settings);
std::vector<Setting> settings_of(TrainSettings& settings, Limits& limits);

std::vector<NamedValue> values_of(std::span<const Setting> settings);

/// Throws a UsageError that names an unknown setting, or one with a bad value.
void assign(std::span<const Setting> settings, std::span<const NamedValue> values);

/// They follow from the policy and its subdivision.
TrainSettings default_settings(const Rules& rules);

/// The length of a run that is given no other end.
constexpr std::uint64_t kUsualIterations = 300;

/// Circuit Training's published runs, "ariane" and "toy", with their num-iterations; or
/// "circuit-training", which has the weights of its cost.
std::vector<NamedValue> preset(std::string_view name);

}  // namespace wireloom::rl
