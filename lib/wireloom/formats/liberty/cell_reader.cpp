#include "wireloom/formats/liberty/cell_reader.h"

#include <fmt/format.h>

#include <algorithm>

#include "wireloom/base/numbers.h"
#include "wireloom/formats/liberty/expression.h"
#include "wireloom/formats/liberty/liberty.h"

namespace wireloom::formats {
namespace {

using chip::ArcKind;
using chip::Sense;

struct TimingType {
  std::string_view name;
  ArcKind kind;
  std::optional<chip::Edge> trigger = {};
  std::optional<chip::Edge> only_result = {};
};

constexpr std::array<TimingType, 18> kTimingTypes = {{
    {"", ArcKind::kCombinational},
    {"combinational", ArcKind::kCombinational},
    {"combinational_rise", ArcKind::kCombinational, {}, chip::kRise},
    {"combinational_fall", ArcKind::kCombinational, {}, chip::kFall},
    {"three_state_enable", ArcKind::kThreeState},
    {"three_state_enable_rise", ArcKind::kThreeState, {}, chip::kRise},
    {"three_state_enable_fall", ArcKind::kThreeState, {}, chip::kFall},
    {"three_state_disable", ArcKind::kThreeState},
    {"three_state_disable_rise", ArcKind::kThreeState, {}, chip::kRise},
    {"three_state_disable_fall", ArcKind::kThreeState, {}, chip::kFall},
    {"rising_edge", ArcKind::kLaunch, chip::kRise},
    {"falling_edge", ArcKind::kLaunch, chip::kFall},
    {"preset", ArcKind::kPresetOrClear, {}, chip::kRise},
    {"clear", ArcKind::kPresetOrClear, {}, chip::kFall},
    {"setup_rising", ArcKind::kSetup, chip::kRise},
    {"setup_falling", ArcKind::kSetup, chip::kFall},
    {"recovery_rising", ArcKind::kRecovery, chip::kRise},
    {"recovery_falling", ArcKind::kRecovery, chip::kFall},
}};

// How the types begin that do not bear on setup slack.
constexpr std::array<std::string_view, 9> kIdleTimingTypes = {"hold_",
                                                              "removal_",
                                                              "skew_",
                                                              "non_seq_",
                                                              "nochange_",
                                                              "min_pulse_width",
                                                              "minimum_period",
                                                              "max_clock_tree_path",
                                                              "min_clock_tree_path"};

class LibertyCellReader {
 public:
  LibertyCellReader(LibertyScope& scope, const LibertyStatement& group)
      : scope_(scope), source_(scope.source), group_(group) {}

  // A function or an arc may name a pin that comes later, so all are declared first.
  chip::Cell read() {
    cell_.area = source_.number(group_, "area").value_or(0);
    cell_.dont_use = group_.text("dont_use") == "true";
    for (const LibertyStatement& part : group_.body) {
      if (part.is_group && part.name == "pin") declare_pins(part);
      if (part.is_group && (part.name == "bus" || part.name == "bundle")) declare_bus(part);
    }
    for (const auto& [group, pins] : declared_) read_functions(*group, pins);
    for (const auto& [group, pins] : declared_) {
      for (const LibertyStatement& part : group->body) {
        if (part.name == "timing") read_timing(part, pins);
      }
    }
    for (const LibertyStatement& part : group_.body) {
      if (part.name == "ff" || part.name == "ff_bank") cell_.storage = chip::Storage::kFlipFlop;
      if (part.name == "latch" || part.name == "latch_bank") read_latch(part);
    }
    return std::move(cell_);
  }

 private:
  using Pins = std::vector<std::uint32_t>;

  std::uint32_t add_pin(std::string_view name) {
    const std::uint32_t pin = cell_.pin_names.intern(chip::NameStyle().plain(name));
    cell_.pins.resize(cell_.pin_names.size());
    return pin;
  }

  // Each mention of a pin counts, so that a short file cannot ask for endless work.
  void count_pins(double more, std::string_view where) {
    mentions_ += more;
    if (mentions_ > 16.0 * kMaxLibertyPins || more + cell_.pins.size() > kMaxLibertyPins)
      source_.fail(where, fmt::format("a cell may have {} pins", kMaxLibertyPins));
  }

  std::vector<std::string> bit_names(std::string_view bus, double first, double last) {
    if (std::max(std::abs(first), std::abs(last)) > INT32_MAX)
      source_.fail(bus, "the bus's bits are out of range");
    count_pins(std::abs(last - first) + 1, bus);
    std::vector<std::string> names;
    const auto end = static_cast<std::int64_t>(last);
    for (auto bit = static_cast<std::int64_t>(first);; bit += bit < end ? 1 : -1) {
      names.push_back(fmt::format("{}[{}]", bus, bit));
      if (bit == end) return names;
    }
  }

  // "a", or "a[7:0]".
  std::vector<std::string> expand_range(std::string_view name) {
    const std::size_t open = name.rfind('[');
    const std::size_t colon = name.rfind(':');
    if (!name.ends_with(']') || colon == std::string_view::npos || colon < open)
      return {std::string(name)};
    return bit_names(name.substr(0, open), source_.number(name.substr(open + 1, colon - open - 1)),
                     source_.number(name.substr(colon + 1, name.size() - colon - 2)));
  }

  void declare_pins(const LibertyStatement& group) {
    Pins pins;
    for (const std::string_view value : group.values) {
      for (const std::string& name : expand_range(trim(value))) pins.push_back(add_pin(name));
    }
    declare(group, std::move(pins));
  }

  std::vector<std::string> bus_bits(const LibertyStatement& bus) {
    const std::string_view name = bus.text("bus_type");
    const auto shared = scope_.bus_types.find(name);
    const LibertyStatement* type = shared != scope_.bus_types.end() ? shared->second : nullptr;
    for (const LibertyStatement& part : group_.body) {
      if (part.name == "type" && part.value() == name) type = &part;
    }
    if (type == nullptr) source_.fail(bus.name, "no type is named " + quote_excerpt(name));
    const double width = source_.number(*type, "bit_width").value_or(1);
    const std::optional<double> from = source_.number(*type, "bit_from");
    const std::optional<double> to = source_.number(*type, "bit_to");
    return bit_names(bus.value(), from.value_or(to ? 0 : width - 1), to.value_or(0));
  }

  void declare_bus(const LibertyStatement& bus) {
    Pins pins;
    if (bus.name == "bus") {
      for (const std::string& name : bus_bits(bus)) pins.push_back(add_pin(name));
    } else if (const LibertyStatement* members = bus.find("members")) {
      for (const std::string_view list : members->values) {
        for (const std::string_view name : liberty_words(list)) pins.push_back(add_pin(name));
      }
    }
    buses_[bus.value()] = pins;
    declare(bus, std::move(pins));
    for (const LibertyStatement& part : bus.body) {
      if (part.is_group && part.name == "pin") declare_pins(part);
    }
  }

  void declare(const LibertyStatement& group, Pins pins) {
    const std::string_view direction = group.text("direction");
    const std::optional<double> both = source_.number(group, "capacitance");
    chip::ByEdge<std::optional<double>> capacitance;
    for (const chip::Edge edge : chip::kEdges) {
      const std::string key = edge == chip::kRise ? "rise_capacitance" : "fall_capacitance";
      capacitance[edge] = group.find(key) != nullptr ? source_.number(group, key) : both;
      if (const LibertyStatement* range = group.find(key + "_range")) {
        for (const float value : source_.numbers(*range)) capacitance[edge] = value;
      }
    }
    for (const std::uint32_t id : pins) {
      chip::CellPin& pin = cell_.pins[id];
      if (!direction.empty()) set_direction(pin, direction);
      for (const chip::Edge edge : chip::kEdges) {
        if (capacitance[edge]) pin.capacitance_pf[edge] = picofarads(*capacitance[edge]);
      }
    }
    declared_.emplace_back(&group, std::move(pins));
  }

  [[nodiscard]] float picofarads(double value) const {
    return std::clamp(value * scope_.units.pf, 0.0, 1e6);
  }

  void set_direction(chip::CellPin& pin, std::string_view word) const {
    using chip::Direction;
    if (word == "internal") return;
    if (word != "input" && word != "output" && word != "inout")
      source_.fail(word, "expected input, output, inout or internal, found " + quote_excerpt(word));
    const bool is_new = !pin.direction;
    pin.direction = word == "input"    ? Direction::kInput
                    : word == "output" ? Direction::kOutput
                                       : Direction::kInout;
    if (is_new)
      pin.capacitance_pf.fill(
          picofarads(scope_.default_capacitance[static_cast<int>(*pin.direction)]));
  }

  // A bus in it stands for its bit at `place`.
  chip::LogicFunction expression(std::string_view text, std::size_t place = SIZE_MAX) {
    count_pins(text.size() / 16.0, text);
    return parse_liberty_expression(source_, text, [&](std::string_view name) -> std::uint32_t {
      if (const auto pin = cell_.pin_names.find(name)) return *pin;
      const auto bus = buses_.find(name);
      if (bus != buses_.end() && place < bus->second.size()) return bus->second[place];
      return cell_.pins.size() + states_.intern(name);
    });
  }

  void read_functions(const LibertyStatement& group, const Pins& pins) {
    const std::string_view function = group.text("function");
    const std::string_view three_state = group.text("three_state");
    for (std::size_t place = 0; place < pins.size(); ++place) {
      chip::CellPin& pin = cell_.pins[pins[place]];
      if (!function.empty()) pin.function = expression(function, place);
      if (!three_state.empty()) pin.three_state = expression(three_state, place);
    }
  }

  Pins related_pins(std::string_view name) {
    if (const auto bus = buses_.find(name); bus != buses_.end()) return bus->second;
    Pins pins;
    for (const std::string& bit : expand_range(name)) {
      const std::optional<std::uint32_t> pin = cell_.pin_names.find(bit);
      if (pin) {
        pins.push_back(*pin);
      } else {
        scope_.unknown_pins.add(fmt::format("{}/{}", group_.value(), bit));
      }
    }
    return pins;
  }

  chip::Timing read_tables(const LibertyStatement& group, const TimingType& type) {
    for (const char* other :
         {"intrinsic_rise", "intrinsic_fall", "rise_propagation", "fall_propagation"}) {
      if (group.find(other) != nullptr && group.find("cell_rise") == nullptr &&
          group.find("cell_fall") == nullptr && !is_check(type.kind))
        scope_.without_tables.add(group_.value());
    }
    chip::Timing timing{expression(group.text("when")), {}, {}};
    for (const chip::Edge edge : chip::kEdges) {
      const bool rises = edge == chip::kRise;
      if (type.only_result == opposite(edge)) continue;
      if (is_check(type.kind)) {
        timing.delay[edge] =
            read_liberty_table(scope_, group, rises ? "rise_constraint" : "fall_constraint");
      } else {
        timing.delay[edge] = read_liberty_table(scope_, group, rises ? "cell_rise" : "cell_fall");
        timing.slew[edge] =
            read_liberty_table(scope_, group, rises ? "rise_transition" : "fall_transition");
      }
    }
    return timing;
  }

  [[nodiscard]] std::optional<Sense> stated_sense(const LibertyStatement& group) const {
    const std::string_view word = group.text("timing_sense");
    if (word.empty()) return std::nullopt;
    if (word == "positive_unate") return Sense::kPositive;
    if (word == "negative_unate") return Sense::kNegative;
    if (word != "non_unate")
      source_.fail(word, "expected a timing sense, found " + quote_excerpt(word));
    return Sense::kBoth;
  }

  void add_arc(chip::Arc arc, std::optional<Sense> stated, std::string_view where) {
    if (cell_.arcs.size() == kMaxLibertyArcs)
      source_.fail(where, fmt::format("a cell may have {} arcs", kMaxLibertyArcs));
    const chip::LogicFunction& function = cell_.pins[arc.to].function;
    if (stated) {
      arc.sense = *stated;
    } else if (arc.kind == ArcKind::kCombinational && function.uses(arc.from)) {
      arc.sense = function.sense(arc.from, {});
    }
    // Here the sense names the edge of the enable, after which the output may go either way.
    if (arc.kind == ArcKind::kThreeState && arc.sense != Sense::kBoth)
      arc.trigger = arc.sense == Sense::kPositive ? chip::kRise : chip::kFall;
    cell_.arcs.push_back(arc);
  }

  void read_timing(const LibertyStatement& group, const Pins& pins) {
    const std::string_view word = group.text("timing_type");
    const auto* const type = std::ranges::find(kTimingTypes, word, &TimingType::name);
    if (type == kTimingTypes.end()) {
      if (std::ranges::none_of(kIdleTimingTypes, [&](auto idle) { return word.starts_with(idle); }))
        scope_.unknown_types.add(word);
      return;
    }
    const auto timing = static_cast<std::uint32_t>(cell_.timings.size());
    cell_.timings.push_back(read_tables(group, *type));
    const std::optional<Sense> sense = stated_sense(group);
    for (const std::string_view key : {"related_pin", "related_bus_pins"}) {
      for (const std::string_view name : liberty_words(group.text(key))) {
        const Pins related = related_pins(name);
        const bool bit_by_bit = key == "related_pin" && related.size() == pins.size();
        for (std::size_t place = 0; place < pins.size(); ++place) {
          for (const std::uint32_t from :
               bit_by_bit ? std::span(related).subspan(place, 1) : related)
            add_arc({from, pins[place], timing, type->kind, Sense::kBoth, type->trigger}, sense,
                    name);
        }
      }
    }
  }

  // An arc from its data to an output that its enable also launches is open only at times.
  void read_latch(const LibertyStatement& group) {
    if (cell_.storage == chip::Storage::kOther) cell_.storage = chip::Storage::kLatch;
    std::vector<bool> is_launched(cell_.pins.size());
    for (const chip::Arc& arc : cell_.arcs) {
      if (arc.kind == ArcKind::kLaunch) is_launched[arc.to] = true;
    }
    std::vector<bool> is_data(cell_.pins.size());
    (void)parse_liberty_expression(source_, group.text("data_in"), [&](std::string_view name) {
      if (const auto pin = cell_.pin_names.find(name)) is_data[*pin] = true;
      if (const auto bus = buses_.find(name); bus != buses_.end()) {
        for (const std::uint32_t pin : bus->second) is_data[pin] = true;
      }
      return 0U;
    });
    for (chip::Arc& arc : cell_.arcs) {
      if (arc.kind == ArcKind::kCombinational && is_data[arc.from] && is_launched[arc.to])
        arc.kind = ArcKind::kLatchData;
    }
  }

  LibertyScope& scope_;
  const LibertyText& source_;
  const LibertyStatement& group_;
  chip::Cell cell_;
  std::vector<std::pair<const LibertyStatement*, Pins>> declared_;
  std::map<std::string_view, Pins> buses_;
  NameTable states_;
  double mentions_ = 0;
};

}  // namespace

chip::Cell read_liberty_cell(LibertyScope& scope, const LibertyStatement& group) {
  return LibertyCellReader(scope, group).read();
}

}  // namespace wireloom::formats
