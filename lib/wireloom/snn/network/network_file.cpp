#include "wireloom/snn/network/network_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "wireloom/base/name_table.h"
#include "wireloom/base/npz.h"
#include "wireloom/base/text.h"
#include "wireloom/snn/network/checks.h"
#include "wireloom/snn/network/edge_list.h"
#include "wireloom/snn/network/scale.h"
#include "wireloom/snn/network/time_grid.h"
#include "wireloom/snn/network/values.h"

namespace wireloom::snn {
namespace {

constexpr std::uint64_t kFormatVersion = 1;
constexpr std::uint64_t kMaxCount = std::uint64_t{1} << 53U;

template <typename Item>
std::vector<std::string> names_of(std::span<const Item> items) {
  std::vector<std::string> names(items.size());
  std::ranges::transform(items, names.begin(), &Item::name);
  return names;
}

void require_no_fault(const Field& field, const std::string& fault) {
  if (!fault.empty()) field.fail(fault);
}

/// Names are written on lines of their own in other files.
std::string read_name(const Field& field) {
  std::string name = field.text();
  const bool has_control =
      std::ranges::any_of(name, [](unsigned char c) { return c < ' ' || c == 0x7F; });
  if (name.empty() || name.size() > 4096 || trim(name) != name || has_control) {
    field.fail_expected("a name on one line, without blanks around it");
  }
  return name;
}

class Reader {
 public:
  Reader(std::span<const ModelSchema> models, Monitor& monitor)
      : models_(models), monitor_(monitor) {}

  Network read(const Field& root) {
    read_header(root);
    root["populations"].for_each_entry([&](const Field& entry) { read_population(entry); });
    if (network_.populations.empty()) root["populations"].fail("there is no population");
    if (const auto list = root.find("inputs")) {
      list->for_each_entry([&](const Field& entry) { read_input(entry); });
    }
    if (const auto list = root.find("projections")) {
      list->for_each_entry([&](const Field& entry) { read_projection(entry); });
    }
    scale_network(network_, scale_, models_, monitor_);
    for (const Projection& projection : network_.projections) check_rule(network_, projection);
    assign_names(network_);
    if (const auto record = root.find("record")) read_recording(*record);
    return std::move(network_);
  }

 private:
  void read_header(const Field& root) {
    if (const auto version = root.find("version")) {
      if (version->whole(1, kMaxCount) > kFormatVersion) {
        version->fail("this file needs a later release of Wireloom");
      }
    }
    std::vector<std::string> keys = {
        "version",        "variables",   "dt",     "duration",    "seed",  "scale",
        "indegree_scale", "populations", "inputs", "projections", "record"};
    if (const auto variables = root.find("variables")) {
      variables->declare_variables();
      for (const std::string& variable : variables->node().keys()) {
        // A misspelt setting is more likely one of these.
        if (root.node().find(variable) == nullptr) keys.push_back(variable);
      }
    }
    root.allow_keys(keys);
    if (const auto dt = root.find("dt")) {
      network_.dt_ms = dt->positive();
      if (network_.dt_ms < 0.0005 || !TimeGrid::is_whole_tics(network_.dt_ms)) {
        dt->fail("the step must be a multiple of 0.001 ms");
      }
    }
    if (const auto duration = root.find("duration")) network_.duration_ms = time(*duration);
    if (const auto seed = root.find("seed")) network_.seed = seed->whole(0, UINT64_MAX);
    if (const auto scale = root.find("indegree_scale")) {
      scale_ = {1, scale->positive(), scale->origin()};
    }
    if (const auto scale = root.find("scale")) {
      scale_ = {scale->positive(), scale_.indegrees, scale->origin()};
    }
  }

  [[nodiscard]] double time(const Field& field) const { return read_time(field, network_.dt_ms); }

  void read_window(const Field& entry, double& start_ms, double& stop_ms) const {
    if (const auto start = entry.find("start")) start_ms = time(*start);
    if (const auto stop = entry.find("stop")) {
      stop_ms = time(*stop);
      if (stop_ms < start_ms) stop->fail(fmt::format("is before the start, {} ms", start_ms));
    }
  }

  void read_population(const Field& entry) {
    entry.allow_keys({"name", "size", "model", "params", "reference_rate"});
    const std::string name = read_name(entry["name"]);
    if (population_names_.intern(name) != network_.populations.size()) {
      entry["name"].fail(fmt::format("the name {} is used twice", quote_excerpt(name)));
    }
    const ModelSchema& model = models_[entry["model"].choice("model", names_of(models_))];
    const std::uint64_t size = entry["size"].whole(1, kMaxNeurons);
    if (size + network_.neuron_count() > kMaxNeurons) {
      entry["size"].fail(fmt::format("this makes more than {} neurons", kMaxNeurons));
    }
    Population& population = network_.add_population(name, model.name, size);
    population.origin = entry.origin();
    receptors_.push_back(model.receptors);
    if (const auto rate = entry.find("reference_rate")) {
      population.reference_rate_hz = rate->not_negative();
    }
    const auto parameters = entry.find("params");
    if (!parameters) return;
    parameters->allow_keys(names_of(std::span(model.parameters)), model.name + " parameter");
    for (const ModelSchema::Parameter& parameter : model.parameters) {
      if (const auto given = parameters->find(parameter.name)) {
        population.parameters[parameter.name] = read_parameter(*given, parameter, size);
      }
    }
  }

  [[nodiscard]] Value read_parameter(const Field& field, const ModelSchema::Parameter& parameter,
                                     std::size_t neurons) const {
    Value value = {.kind = Value::Kind::kList};
    if (parameter.is_times) {
      value.list = read_spike_times(field, network_.dt_ms);
      return value;
    }
    if (field.is(Json::Kind::kBoolean)) return Value::constant(field.boolean() ? 1 : 0);
    if (!field.is(Json::Kind::kList)) return read_value(field);
    if (scale_.sizes != 1) field.fail("a list with a value for each neuron cannot be scaled");
    field.for_each_item([&](const Field& item) {
      value.list.push_back(item.is(Json::Kind::kBoolean) ? 1.0 * item.boolean() : item.number());
    });
    if (value.list.size() != neurons) {
      field.fail(fmt::format("expected a value for each of {}, found {}",
                             counted(neurons, "neuron"), value.list.size()));
    }
    return value;
  }

  [[nodiscard]] std::uint32_t find_population(const Field& field) const {
    const std::string name = field.text();
    if (const std::optional<std::uint32_t> index = population_names_.find(name)) return *index;
    field.fail(unknown_word("population", name, names_of<Population>(network_.populations)));
  }

  [[nodiscard]] PopulationSet read_set(const Field& field, bool may_be_empty = false) const {
    if (field.is(Json::Kind::kObject)) field.fail_expected("a population or a list of them");
    PopulationSet set;
    field.for_each_item([&](const Field& item) { set.push_back(find_population(item)); });
    if (set.empty() && !may_be_empty) field.fail("the list names no population");
    std::ranges::sort(set);
    set.erase(std::unique(set.begin(), set.end()), set.end());
    return set;
  }

  [[nodiscard]] std::uint8_t read_receptor(const Field& entry, const PopulationSet& targets) const {
    const auto field = entry.find("receptor");
    if (!field) return kReceptorBySign;
    if (!field->is(Json::Kind::kText)) return field->whole(0, kReceptorBySign - 1);
    if (field->choice("receptor", {"excitatory", "inhibitory"}) == 0) return 0;
    // The inhibitory receptors are the second half of a model's.
    const auto first_inhibitory = [&](std::uint32_t target) {
      return (receptors_[target] + 1) / 2;
    };
    if (targets.empty()) field->fail_expected("a number for an edge list");
    for (const std::uint32_t target : targets) {
      if (first_inhibitory(target) == first_inhibitory(targets[0])) continue;
      field->fail("the targets number their receptors differently; connect them one by one");
    }
    return first_inhibitory(targets[0]);
  }

  void check_targets(const Field& entry, const PopulationSet& targets, std::uint8_t receptor,
                     double weight) const {
    for (const std::uint32_t target : targets) {
      require_no_fault(entry, target_fault(network_.populations[target], receptors_[target],
                                           receptor, weight, entry.find("weight2").has_value()));
    }
  }

  void read_input(const Field& entry) {
    Input input;
    input.kind = static_cast<Input::Kind>(entry.variant("type", {"poisson", "dc", "spikes"}));
    if (input.kind == Input::Kind::kPoisson) {
      entry.allow_keys(
          {"type", "name", "target", "delay", "rate", "weight", "receptor", "start", "stop"});
      input.rate_hz = entry["rate"].not_negative();
    } else if (input.kind == Input::Kind::kDc) {
      entry.allow_keys({"type", "name", "target", "delay", "amplitude", "start", "stop"});
      input.amplitude_pa = entry["amplitude"].number();
    } else {
      entry.allow_keys({"type", "name", "target", "delay", "times", "weight", "receptor"});
      input.times_ms = read_spike_times(entry["times"], network_.dt_ms);
    }
    input.origin = entry.origin();
    if (const auto name = entry.find("name")) input.name = read_name(*name);
    input.targets = read_set(entry["target"]);
    input.receptor = read_receptor(entry, input.targets);
    if (const auto weight = entry.find("weight")) input.weight = weight->number();
    check_targets(entry, input.targets, input.receptor, input.weight);
    const auto delay = entry.find("delay");
    if (delay) input.delay_ms = delay->number();
    require_no_fault(delay.value_or(entry), delay_fault(input.delay_ms, network_.dt_ms));
    read_window(entry, input.start_ms, input.stop_ms);
    network_.inputs.push_back(std::move(input));
  }

  void read_projection(const Field& entry) {
    Projection projection;
    projection.origin = entry.origin();
    if (const auto name = entry.find("name")) projection.name = read_name(*name);
    if (const auto synapse = entry.find("synapse")) {
      if (synapse->variant("model", {"static_synapse", "stdp_synapse"}) == 1) {
        projection.stdp = read_stdp(*synapse);
      } else {
        synapse->allow_keys({"model"});
      }
    }
    if (entry.find("edges")) {
      read_edges(entry, projection);
    } else {
      read_rule(entry, projection);
      read_synapses(entry, projection);
    }
    network_.projections.push_back(std::move(projection));
  }

  void read_edges(const Field& entry, Projection& projection) const {
    entry.allow_keys({"edges", "name", "synapse", "receptor", "weight", "delay"});
    projection.rule = Rule::kEdges;
    projection.receptor = read_receptor(entry, {});
    EdgeRules rules = {network_, receptors_, {}, {}, projection.receptor, projection.stdp};
    if (const auto weight = entry.find("weight")) rules.weight = weight->number();
    if (const auto delay = entry.find("delay")) {
      rules.delay_ms = delay->number();
      require_no_fault(*delay, delay_fault(*rules.delay_ms, network_.dt_ms));
    }
    const std::string path = entry["edges"].file_path();
    if (path.ends_with(".npz")) {
      const NpzReader archive(path);
      projection.edges = std::make_shared<EdgeList>(read_edge_list(archive, rules));
      monitor_.input_read(path, archive.fingerprint());
    } else {
      projection.edges =
          std::make_shared<EdgeList>(read_edge_list(entry["edges"].open_file(), rules));
    }
  }

  void read_rule(const Field& entry, Projection& projection) const {
    std::vector<std::string> keys = {"name",    "source",  "target",         "rule",
                                     "weight",  "weight2", "delay",          "receptor",
                                     "synapse", "edges",   "allow_autapses", "allow_multapses"};
    const std::size_t common = keys.size();
    keys.insert(keys.end(), {"p", "indegree", "outdegree", "N"});
    entry.allow_keys(keys);
    projection.sources = read_set(entry["source"]);
    projection.targets = read_set(entry["target"]);
    if (const auto allowed = entry.find("allow_autapses")) {
      projection.allow_autapses = allowed->boolean();
    }
    if (const auto allowed = entry.find("allow_multapses")) {
      projection.allow_multapses = allowed->boolean();
    }
    projection.rule = static_cast<Rule>(
        entry["rule"].choice("rule", {"all_to_all", "one_to_one", "pairwise_bernoulli",
                                      "fixed_indegree", "fixed_outdegree", "fixed_total_number"}));
    const std::string_view used = read_rule_argument(entry, projection);
    for (const std::string& key : std::span(keys).subspan(common)) {
      if (key != used && entry.find(key)) {
        entry[key].fail(fmt::format("has no use in this {} projection", entry["rule"].text()));
      }
    }
  }

  /// Returns its key.
  std::string_view read_rule_argument(const Field& entry, Projection& projection) const {
    switch (projection.rule) {
      case Rule::kPairwiseBernoulli:
        projection.probability = entry["p"].number();
        if (projection.probability < 0 || projection.probability > 1) {
          entry["p"].fail_expected("a probability in 0..1");
        }
        return "p";
      case Rule::kFixedIndegree:
        projection.count = entry["indegree"].whole(0, UINT32_MAX);
        return "indegree";
      case Rule::kFixedOutdegree:
        projection.count = entry["outdegree"].whole(0, UINT32_MAX);
        return "outdegree";
      case Rule::kFixedTotalNumber:
        if (const auto mean = entry.find("indegree"); mean && !entry.find("N")) {
          const double total = mean->not_negative() * network_.neuron_count(projection.targets);
          if (total > kMaxCount) mean->fail("this makes too many synapses");
          projection.count = static_cast<std::uint64_t>(total * (1 + 1e-15));
          return "indegree";
        }
        projection.count = entry["N"].whole(0, kMaxCount);
        return "N";
      default: return "";
    }
  }

  void read_synapses(const Field& entry, Projection& projection) const {
    projection.receptor = read_receptor(entry, projection.targets);
    if (const auto weight = entry.find("weight")) projection.weight = read_value(*weight);
    check_targets(entry, projection.targets, projection.receptor, projection.weight.expectation());
    if (const auto weight = entry.find("weight2")) projection.second_weight = read_value(*weight);
    if (const auto delay = entry.find("delay")) {
      projection.delay_ms = read_delay(*delay, network_.dt_ms);
    } else {
      require_no_fault(entry, delay_fault(projection.delay_ms.mean, network_.dt_ms));
    }
    if (!projection.stdp) return;
    for (const double bound : {projection.weight.lowest(), projection.weight.highest()}) {
      require_no_fault(entry.find("weight").value_or(entry),
                       plastic_weight_fault(bound, *projection.stdp));
    }
  }

  [[nodiscard]] bool is_word(const Field& field, std::string_view word) const {
    return field.is(Json::Kind::kText) && field.node().text().value_or("") == word &&
           (word == "all" || !population_names_.find(word));
  }

  void read_recording(const Field& entry) {
    entry.allow_keys({"spikes", "V_m", "start", "stop"});
    Recording& record = network_.record;
    read_window(entry, record.start_ms, record.stop_ms);
    if (const auto spikes = entry.find("spikes"); spikes && !is_word(*spikes, "all")) {
      record.spikes = is_word(*spikes, "none") ? PopulationSet() : read_set(*spikes, true);
    }
    const auto voltage = entry.find("V_m");
    if (!voltage) return;
    voltage->allow_keys({"neurons", "interval"});
    if (const auto interval = voltage->find("interval")) {
      record.voltage_interval_ms = time(*interval);
      if (record.voltage_interval_ms < network_.dt_ms / 2) interval->fail("must be above 0");
    } else if (!TimeGrid(network_.dt_ms).is_whole_steps(record.voltage_interval_ms)) {
      voltage->fail("needs an interval, since 1 ms is not a multiple of the step");
    }
    read_sampled_neurons((*voltage)["neurons"]);
  }

  void read_sampled_neurons(const Field& field) {
    if (field.is(Json::Kind::kObject)) field.fail_expected("a list of neurons or populations");
    std::vector<NeuronId>& neurons = network_.record.voltage_neurons;
    std::vector<bool> is_whole(network_.populations.size(), is_word(field, "all"));
    field.for_each_item([&](const Field& item) {
      if (is_word(field, "all")) return;
      std::uint32_t population = 0;
      if (item.is(Json::Kind::kText)) {
        population = find_population(item);
        is_whole[population] = true;
      } else {
        neurons.push_back(item.whole(1, network_.neuron_count()) - 1);
        population = network_.population_of(neurons.back());
      }
      if (receptors_[population] == 0) {
        item.fail(fmt::format("a {} has no voltage", network_.populations[population].model));
      }
    });
    for (std::size_t index = 0; index < is_whole.size(); ++index) {
      if (!is_whole[index] || receptors_[index] == 0) continue;
      const Population& population = network_.populations[index];
      if (neurons.size() + population.size > kMaxNetworkValues) field.fail("too many neurons");
      for (NeuronId i = 0; i < population.size; ++i) neurons.push_back(population.first + i);
    }
    std::ranges::sort(neurons);
    neurons.erase(std::unique(neurons.begin(), neurons.end()), neurons.end());
  }

  std::span<const ModelSchema> models_;
  Monitor& monitor_;
  Network network_;
  Scale scale_;
  NameTable population_names_;
  std::vector<int> receptors_;  // Of each population.
};

}  // namespace

Network read_network(InputFile file, std::span<const ModelSchema> models,
                     std::span<const std::string> settings, Monitor& monitor) {
  Json root = parse_document(file);
  FileContext context = {file.name(), monitor};
  if (root.kind() != Json::Kind::kObject) Field(root, context).fail_expected("a JSON object");
  for (const std::string& setting : settings) apply_setting(root, setting);
  return Reader(models, monitor).read(Field(root, context));
}

}  // namespace wireloom::snn
