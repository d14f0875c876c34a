#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "wireloom/base/error.h"

// What a network is, as plain data: nothing here is drawn or built yet. Units: ms, mV, pA, pF, Hz.

namespace wireloom::snn {

/// From 0, through the populations in order. Files count from 1.
using NeuronId = std::uint32_t;

/// Indices into Network::populations, ascending and distinct. It stands for their neurons in order.
using PopulationSet = std::vector<std::uint32_t>;

constexpr double kUnbounded = std::numeric_limits<double>::infinity();

/// Where a thing was described, for errors that are found later.
struct Origin {
  Location location;
  std::string path;  ///< "populations[2].params.V_th"

  /// "file:line: path: message"
  [[nodiscard]] std::string describe(std::string_view message) const;
  [[noreturn]] void fail(std::string_view message) const;
};

/// A number for each neuron or synapse.
struct Value {
  enum class Kind : std::uint8_t {
    kConstant,      ///< `mean`
    kList,          ///< `list`, one for each neuron; never a weight or a delay
    kUniform,       ///< in [min, max)
    kUniformSteps,  ///< a delay, even over the whole steps from min to max
    kNormal,        ///< `mean`, `deviation`; drawn again outside [min, max]
    kLognormal,     ///< the same, but `mean` and `deviation` are those of the logarithm
    kExponential,   ///< `mean`; drawn again outside [min, max]
  };

  Kind kind = Kind::kConstant;
  double mean = 0;
  double deviation = 0;
  double min = -kUnbounded;
  double max = kUnbounded;
  std::vector<double> list = {};

  static Value constant(double number) { return {.mean = number}; }
  [[nodiscard]] bool is_constant() const { return kind == Kind::kConstant; }

  /// Bounds on every value, of any kind; they may be infinite.
  [[nodiscard]] double lowest() const;
  [[nodiscard]] double highest() const;

  /// The share of draws that fall inside [min, max].
  [[nodiscard]] double acceptance() const;

  /// The mean of the values, bounds included.
  [[nodiscard]] double expectation() const;

  bool operator==(const Value&) const = default;
};

struct Population {
  std::string name;
  std::string model;
  NeuronId first = 0;
  NeuronId size = 0;
  /// Only those that were given; true and false are 1 and 0. A model's `times` (see ModelSchema)
  /// are a kList of any length, ascending.
  std::map<std::string, Value, std::less<>> parameters = {};
  std::optional<double> reference_rate_hz = {};  ///< At full scale; see scale_network().
  Origin origin = {};
};

/// Which input of its target a synapse feeds: a number that the model gives meaning to, or this,
/// for receptor 0 (excitatory) if the weight is not negative and else 1 (inhibitory).
constexpr std::uint8_t kReceptorBySign = 255;

/// Synapses one by one, in any order, repeats included.
struct EdgeList {
  std::vector<NeuronId> source;
  std::vector<NeuronId> target;
  std::vector<double> weight;
  std::vector<std::uint32_t> delay_steps;  ///< At least 1.
  std::vector<std::uint8_t> receptor;      ///< Empty: the projection's.
  std::vector<float> second_weight;        ///< Empty: none. It feeds the next receptor.

  [[nodiscard]] std::size_t size() const { return source.size(); }
  bool operator==(const EdgeList&) const = default;
};

/// NEST's stdp_synapse.
struct Stdp {
  double tau_plus_ms = 20;
  double tau_minus_ms = 20;
  double lambda = 0.01;
  double alpha = 1;
  double mu_plus = 1;
  double mu_minus = 1;
  double max_weight = 100;  ///< Has the sign of the weights.

  bool operator==(const Stdp&) const = default;
};

enum class Rule : std::uint8_t {
  kAllToAll,
  kOneToOne,
  kPairwiseBernoulli,  ///< `probability`
  kFixedIndegree,      ///< `count` for each target
  kFixedOutdegree,     ///< `count` for each source
  kFixedTotalNumber,   ///< `count` in all
  kEdges,              ///< `edges`; the sets, weights and delay of the projection are unused
};

struct Projection {
  /// Unique, and independent of the other projections: the key of its random streams.
  std::string name;
  PopulationSet sources = {};
  PopulationSet targets = {};
  Rule rule = Rule::kAllToAll;
  double probability = 0;
  std::uint64_t count = 0;
  bool allow_autapses = true;
  bool allow_multapses = true;
  Value weight = Value::constant(1);
  Value delay_ms = Value::constant(1);
  std::uint8_t receptor = kReceptorBySign;
  std::optional<Value> second_weight = {};  ///< Feeds `receptor` + 1.
  std::optional<Stdp> stdp = {};
  std::shared_ptr<const EdgeList> edges = {};
  Origin origin = {};
};

struct Input {
  enum class Kind : std::uint8_t { kPoisson, kDc, kSpikes };

  std::string name;  ///< As Projection::name.
  Kind kind = Kind::kPoisson;
  PopulationSet targets = {};
  double rate_hz = 0;                 ///< kPoisson
  double amplitude_pa = 0;            ///< kDc
  std::vector<double> times_ms = {};  ///< kSpikes: ascending, above 0, repeats count
  double weight = 1;                  ///< kPoisson and kSpikes
  std::uint8_t receptor = kReceptorBySign;
  double delay_ms = 1;
  double start_ms = 0;
  double stop_ms = kUnbounded;
  Origin origin = {};
};

/// What has a time with start < time <= stop is kept.
struct Recording {
  std::optional<PopulationSet> spikes = {};    ///< Of all populations, if there is no set.
  std::vector<NeuronId> voltage_neurons = {};  ///< Ascending and distinct.
  double voltage_interval_ms = 1;
  double start_ms = 0;
  double stop_ms = kUnbounded;
};

struct Network {
  double dt_ms = 0.1;
  std::optional<double> duration_ms;
  std::uint64_t seed = 1;
  std::vector<Population> populations;
  std::vector<Projection> projections;
  std::vector<Input> inputs;
  Recording record;

  /// Appends a population and numbers its neurons.
  Population& add_population(std::string name, std::string model, NeuronId size);

  [[nodiscard]] NeuronId neuron_count() const;
  [[nodiscard]] NeuronId neuron_count(const PopulationSet& set) const;
  [[nodiscard]] std::uint32_t population_of(NeuronId neuron) const;

  /// Neurons that are in both sets.
  [[nodiscard]] NeuronId shared_neurons(const PopulationSet& a, const PopulationSet& b) const;

  /// Exact but for kPairwiseBernoulli.
  [[nodiscard]] double expected_synapses(const Projection& projection) const;

  /// Of all that decides the spikes, so not of the duration, the recording or the origins.
  [[nodiscard]] std::string fingerprint() const;
};

/// What a reader needs to know of a neuron model.
struct ModelSchema {
  struct Parameter {
    std::string name;
    double default_value = 0;
    bool is_times = false;  ///< A list of spike times that the whole population shares.
  };

  std::string name;
  std::vector<Parameter> parameters = {};
  int receptors = 2;  ///< 0 for a model that only emits: it is no target and has no voltage.
};

}  // namespace wireloom::snn
