#include "wireloom/snn/network/edge_list.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "wireloom/base/resources.h"
#include "wireloom/snn/files/npz.h"
#include "wireloom/snn/files/text_table.h"
#include "wireloom/snn/network/checks.h"
#include "wireloom/snn/network/time_grid.h"

namespace wireloom::snn {
namespace {

// NEST's tables have a column `receptor`, which is 0 for either sign, so ours is `channel`.
enum Column : std::uint8_t { kSource, kTarget, kWeight, kDelay, kWeight2, kChannel, kNestReceptor };
constexpr std::array<std::string_view, 7> kNames = {"source",  "target",  "weight",  "delay",
                                                    "weight2", "channel", "receptor"};
constexpr std::array<std::string_view, 7> kMeanings = {
    "a source", "a target", "a weight", "a delay", "a weight", "a channel", "a receptor"};

using Row = std::array<double, kNames.size()>;
using Presence = std::array<bool, kNames.size()>;

/// Checks rows and keeps them. A fault is a UsageError, to which the caller adds the place.
class Collector {
 public:
  Collector(const EdgeRules& rules, const Presence& has)
      : rules_(rules), has_(has), grid_(rules.network.dt_ms) {
    const Presence supplied = {false, false, rules.weight.has_value(), rules.delay_ms.has_value()};
    for (const Column column : {kSource, kTarget, kWeight, kDelay}) {
      if (has[column] != supplied[column]) continue;
      if (has[column]) {
        throw UsageError(fmt::format("'{}' is given both here and in the network", kNames[column]));
      }
      throw UsageError(fmt::format(
          "the column '{}' is missing; expected source, target, weight and delay", kNames[column]));
    }
  }

  [[nodiscard]] Row blank_row() const {
    return {0, 0, rules_.weight.value_or(0), rules_.delay_ms.value_or(0), 0, 1.0 * rules_.receptor};
  }

  void add(const Row& row) {
    if (edges_.size() == edges_.source.capacity()) {
      require_memory(static_cast<double>(edges_.size()) * 2 * kBytesPerEdge, "the edge list");
    }
    if (!std::ranges::all_of(row, [](double value) { return std::isfinite(value); })) {
      throw UsageError("a value is not finite");
    }
    const NeuronId source = neuron(row, kSource);
    const NeuronId target = neuron(row, kTarget);
    if (row[kNestReceptor] != 0) {
      throw UsageError("NEST's receptor types are not supported; ours go in a column 'channel'");
    }
    if (row[kChannel] != std::floor(row[kChannel]) || row[kChannel] < 0 || row[kChannel] > 255) {
      throw UsageError(fmt::format("expected a channel, found {}", row[kChannel]));
    }
    const auto receptor = static_cast<std::uint8_t>(row[kChannel]);
    const std::uint32_t population = rules_.network.population_of(target);
    require(target_fault(rules_.network.populations[population], rules_.receptors[population],
                         receptor, row[kWeight], has_[kWeight2]));
    require(delay_fault(row[kDelay], rules_.network.dt_ms));
    if (rules_.stdp) require(plastic_weight_fault(row[kWeight], *rules_.stdp));
    edges_.source.push_back(source);
    edges_.target.push_back(target);
    edges_.weight.push_back(row[kWeight]);
    edges_.delay_steps.push_back(grid_.steps(row[kDelay]));
    if (has_[kChannel]) edges_.receptor.push_back(receptor);
    if (has_[kWeight2]) edges_.second_weight.push_back(static_cast<float>(row[kWeight2]));
  }

  EdgeList finish() { return std::move(edges_); }

 private:
  static constexpr double kBytesPerEdge = 20;

  static void require(const std::string& fault) {
    if (!fault.empty()) throw UsageError(fault);
  }

  [[nodiscard]] NeuronId neuron(const Row& row, Column column) const {
    const double id = row[column];
    const NeuronId count = rules_.network.neuron_count();
    if (id >= 1 && id <= count && id == std::floor(id)) return static_cast<NeuronId>(id) - 1;
    const char* cure = id > count ? " (from NEST, leave out the connections of devices)" : "";
    throw UsageError(fmt::format("expected {} in 1..{}, found {}{}", kMeanings[column], count, id,
                                 id == 0 ? " (neurons count from 1)" : cure));
  }

  const EdgeRules& rules_;
  Presence has_;
  TimeGrid grid_;
  EdgeList edges_;
};

EdgeList read_table(TextTable& table, const EdgeRules& rules, Monitor& monitor) {
  const bool has_header = !table.columns().empty();
  if (!has_header && table.cells().size() != 4) {
    throw UsageError("expected the header 'source target weight delay'");
  }
  Presence has{};
  std::array<std::size_t, kNames.size()> places{};
  for (std::size_t column = 0; column < kNames.size(); ++column) {
    const auto place = has_header ? table.find_column(kNames[column]) : column;
    has[column] = has_header ? place.has_value() : column <= kDelay;
    places[column] = place.value_or(0);
  }
  Collector collector(rules, has);
  const std::size_t model = table.find_column("synapse_model").value_or(SIZE_MAX);
  bool may_warn = model != SIZE_MAX;
  const std::string_view expected_model = rules.stdp ? "stdp_synapse" : "static_synapse";
  Row row = collector.blank_row();
  while (table.next_row()) {
    for (std::size_t column = 0; column < kNames.size(); ++column) {
      if (has[column]) row[column] = table.number(places[column], kMeanings[column]);
    }
    collector.add(row);
    if (!may_warn || table.cells()[model].starts_with(expected_model)) continue;
    monitor.warn(
        at_location(table.scanner().location(),
                    fmt::format("{} is simulated as {}, which the projection's \"synapse\" decides",
                                quote_excerpt(table.cells()[model]), expected_model)));
    may_warn = false;
  }
  return collector.finish();
}

}  // namespace

EdgeList read_edge_list(const NpzReader& archive, const EdgeRules& rules) {
  constexpr std::uint64_t kPiece = 4096;
  Presence has{};
  std::vector<std::pair<std::size_t, NpyArray>> arrays;
  for (std::size_t column = 0; column < kNames.size(); ++column) {
    has[column] = archive.has(kNames[column]);
    if (!has[column]) continue;
    const NpyArray& array = arrays.emplace_back(column, archive.open(kNames[column])).second;
    if (array.shape().size() != 1 || array.size() != arrays[0].second.size()) {
      array.fail("expected one dimension, as long as the other arrays");
    }
  }
  std::uint64_t done = 0;
  try {
    Collector collector(rules, has);
    std::vector<Row> rows;
    std::vector<double> values;
    for (const std::uint64_t total = arrays[0].second.size(); done < total;) {
      values.resize(std::min(kPiece, total - done));
      rows.assign(values.size(), collector.blank_row());
      for (auto& [column, array] : arrays) {
        array.read(values);
        for (std::size_t i = 0; i < rows.size(); ++i) rows[i][column] = values[i];
      }
      for (const Row& row : rows) {
        ++done;
        collector.add(row);
      }
    }
    return collector.finish();
  } catch (const UsageError& error) {
    const std::string place = done > 0 ? fmt::format("index {}: ", done - 1) : "";
    throw InputError({archive.name()}, place + error.what());
  }
}

EdgeList read_edge_list(InputFile file, const EdgeRules& rules, Monitor& monitor) {
  TextTable table(std::move(file));
  try {
    return read_table(table, rules, monitor);
  } catch (const UsageError& error) {
    table.scanner().fail(error.what());
  }
}

}  // namespace wireloom::snn
