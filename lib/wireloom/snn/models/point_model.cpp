#include "wireloom/snn/models/point_model.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>

namespace wireloom::snn {

double Parameters::operator[](std::string_view name) const {
  const auto found = std::ranges::find(schema_, name, &ModelSchema::Parameter::name);
  if (found == schema_.end()) throw std::logic_error("a model asks for a parameter that it lacks");
  return values_[found - schema_.begin()];
}

double Parameters::positive(std::string_view name) const {
  const double value = (*this)[name];
  if (!(value > 0)) fail(name, "above 0");
  return value;
}

double Parameters::below(std::string_view name, std::string_view limit) const {
  const double value = (*this)[name];
  if (!(value < (*this)[limit])) fail(name, fmt::format("below {} ({})", limit, (*this)[limit]));
  return value;
}

std::int32_t Parameters::steps_up(std::string_view name) const {
  const double value = (*this)[name];
  if (!(value >= 0)) fail(name, "0 or more");
  const TimeGrid grid(dt_ms_);
  constexpr std::int32_t kMost = std::numeric_limits<std::int32_t>::max();
  if (grid.steps_up(value) > kMost) fail(name, fmt::format("at most {} ms", grid.ms(kMost)));
  return static_cast<std::int32_t>(grid.steps_up(value));
}

std::int32_t Parameters::steps_down(std::string_view name) const {
  const std::int32_t up = steps_up(name);
  const std::int64_t tics = std::llround((*this)[name] * TimeGrid::kTicsPerMs);
  return tics % TimeGrid(dt_ms_).tics_per_step() == 0 ? up : up - 1;
}

void Parameters::fail(std::string_view name, std::string_view wish) const {
  const std::string where =
      member_ == kAllNeurons ? "" : fmt::format(" for neuron {}", population_.first + member_ + 1);
  population_.origin.fail(
      fmt::format("{} must be {}, but is {}{}", name, wish, (*this)[name], where));
}

bool same_everywhere(const Population& population, std::string_view a, std::string_view b,
                     double fallback) {
  const auto value = [&](std::string_view name) {
    const auto found = population.parameters.find(name);
    return found == population.parameters.end() ? Value::constant(fallback) : found->second;
  };
  return value(a).is_constant() && value(a) == value(b);
}

std::vector<ModelSchema::Parameter> iaf_parameters(std::vector<ModelSchema::Parameter> more) {
  more.insert(more.begin(), {{"C_m", 250},
                             {"tau_m", 10},
                             {"t_ref", 2},
                             {"E_L", -70},
                             {"V_th", -55},
                             {"V_reset", -70},
                             {"V_m", -70},
                             {"I_e", 0}});
  return more;
}

double Propagators::leak() const { return std::expm1(-dt_ms / tau_ms); }

double Propagators::of_constant() const { return -tau_ms / capacitance_pf * leak(); }

double Propagators::of_decaying(double tau_syn_ms) const {
  const double x = dt_ms * (1 / tau_syn_ms - 1 / tau_ms);
  const double decay = std::exp(-dt_ms / tau_syn_ms);
  if (x > 1) return dt_ms / capacitance_pf * (std::exp(-dt_ms / tau_ms) - decay) / x;
  return dt_ms / capacitance_pf * decay * (x == 0 ? 1 : std::expm1(x) / x);
}

double Propagators::of_rising(double tau_syn_ms) const {
  const double x = dt_ms * (1 / tau_syn_ms - 1 / tau_ms);
  const double decay = std::exp(-dt_ms / tau_syn_ms);
  const double factor = dt_ms * dt_ms / capacitance_pf;
  if (x > 1) return factor * (std::exp(-dt_ms / tau_ms) - decay * (1 + x)) / (x * x);
  if (std::abs(x) < 1e-3) return factor * decay * (0.5 + x * (1.0 / 6 + x * (1.0 / 24 + x / 120)));
  return factor * decay * (std::expm1(x) - x) / (x * x);
}

}  // namespace wireloom::snn
