#include "wireloom/formats/tcl/sdc.h"

#include <fmt/format.h>

#include "wireloom/base/text.h"
#include "wireloom/formats/si_unit.h"

namespace wireloom::formats {

SdcReader::SdcReader(TclInterpreter& tcl, const Chip& chip, const chip::Liberty& liberty,
                     Purpose purpose, Monitor& monitor)
    : tcl_(tcl),
      chip_(chip),
      liberty_(liberty),
      purpose_(purpose),
      monitor_(purpose == Purpose::kTiming ? monitor : Monitor::silent()),
      units_(liberty.main_library().units),
      objects_(chip, liberty, constraints_.clocks, monitor_) {
  const std::initializer_list<std::pair<const char*, Action>> actions = {
      {"create_clock", &SdcReader::create_clock},
      {"create_generated_clock", &SdcReader::create_generated_clock},
      {"set_case_analysis", &SdcReader::set_case_analysis},
      {"set_clock_gating_check", &SdcReader::set_clock_gating_check},
      {"set_clock_groups", &SdcReader::set_clock_groups},
      {"set_clock_latency", &SdcReader::set_clock_latency},
      {"set_clock_transition", &SdcReader::set_clock_transition},
      {"set_clock_uncertainty", &SdcReader::set_clock_uncertainty},
      {"set_disable_timing", &SdcReader::set_disable_timing},
      {"set_driving_cell", &SdcReader::set_driving_cell},
      {"set_input_transition", &SdcReader::set_input_transition},
      {"set_load", &SdcReader::set_load},
      {"set_timing_derate", &SdcReader::set_timing_derate},
      {"set_units", &SdcReader::set_units}};
  for (const auto& [name, action] : actions) define(name, std::bind_front(action, this));
  using Exception = chip::PathException::Kind;
  define("set_input_delay", [this](const TclCall& call) { set_port_delay(call, true); });
  define("set_output_delay", [this](const TclCall& call) { set_port_delay(call, false); });
  define("set_false_path",
         [this](const TclCall& call) { add_exception(call, Exception::kFalsePath); });
  define("set_max_delay",
         [this](const TclCall& call) { add_exception(call, Exception::kMaxDelay); });
  define("set_multicycle_path",
         [this](const TclCall& call) { add_exception(call, Exception::kMulticycle); });
  define_queries();
  define_collection_commands();
  define_other_commands();
}

void SdcReader::define_query(const std::string& name,
                             const std::function<List(const TclCall&)>& query) {
  tcl_.define(name, [this, query](const TclCall& call) {
    std::vector<std::string> handles;
    try {
      for (const SdcObject object : query(call)) handles.push_back(object.handle());
    } catch (const InputError&) {
      if (purpose_ == Purpose::kTiming) throw;
    }
    return handles;
  });
}

void SdcReader::define(const std::string& name, const std::function<void(const TclCall&)>& action) {
  define_query(name, [action](const TclCall& call) {
    action(call);
    return List();
  });
}

void SdcReader::warn(const TclCall& call, std::string_view message) const {
  monitor_.warn(at_location(call.where, fmt::format("{}: {}", printable(call.command), message)));
}

double SdcReader::time_ns(const TclCall& call, const std::string& text, double min) const {
  return call.number(text, min, 1e9) * units_.ns;
}

chip::EdgeSet SdcReader::edges(const TclOptions& options) {
  return {applies(options, "-rise", "-fall"), applies(options, "-fall", "-rise")};
}

std::vector<Connection> SdcReader::pins_or_ports(const TclCall& call, const std::string& text) {
  std::vector<Connection> pins;
  for (const SdcObject object : objects_.resolve(call, text, {Kind::kPort, Kind::kPin}))
    pins.push_back(objects_.pins(object)[0]);
  return pins;
}

void SdcReader::define_other_commands() {
  // These change no setup slack while clocks are ideal.
  for (const char* name : {"group_path",
                           "set_dont_touch",
                           "set_dont_touch_network",
                           "set_fanout_load",
                           "set_ideal_latency",
                           "set_ideal_network",
                           "set_ideal_transition",
                           "set_max_area",
                           "set_max_capacitance",
                           "set_max_dynamic_power",
                           "set_max_fanout",
                           "set_max_leakage_power",
                           "set_max_transition",
                           "set_min_capacitance",
                           "set_min_delay",
                           "set_min_pulse_width",
                           "set_operating_conditions",
                           "set_port_fanout_number",
                           "set_wire_load_mode",
                           "set_wire_load_selection_group",
                           "unset_propagated_clock"})
    define(name, [](const TclCall&) {});
  for (const char* name : {"set_assigned_check", "set_assigned_delay", "set_assigned_transition",
                           "set_clock_sense", "set_cmd_units", "set_data_check", "set_drive",
                           "set_max_time_borrow", "set_resistance", "set_sense"})
    define(name, [](const TclCall& call) {
      call.fail("this would change slacks, and is not supported");
    });
  define("set_propagated_clock", [this](const TclCall& call) {
    warn(call, "clocks stay ideal, so the delay and skew of a clock tree are not counted");
  });
  define("set_wire_load_model", [this](const TclCall& call) {
    warn(call, "wires come from the placement, and never from a wire load model");
  });
  define("set_hierarchy_separator", [](const TclCall& call) {
    if (call.words != std::vector<std::string>{"/"}) call.fail("only / is supported");
  });
  define("current_instance", [](const TclCall& call) {
    if (!call.words.empty()) call.fail("the design is flat, so give names in full");
  });
  for (const chip::Logic value : {chip::Logic::kZero, chip::Logic::kOne}) {
    define(value == chip::Logic::kOne ? "set_logic_one" : "set_logic_zero",
           [=, this](const TclCall& call) {
             for (const Connection pin : pins_or_ports(call, TclOptions(call, {}).rest(1, 1)[0]))
               constraints_.cases[pin] = value;
           });
  }
}

void SdcReader::set_units(const TclCall& call) {
  const TclOptions options(call, {"-time", "-capacitance", "-resistance", "-voltage", "-current",
                                  "-power", "-distance"});
  const auto set = [&](std::string_view key, std::string_view symbol, double ours, double& unit) {
    if (!options.has(key)) return;
    const double value = parse_si_unit(options[key], symbol).value_or(0) / ours;
    if (value < 1e-6 || value > 1e6) call.fail(quote_excerpt(options[key]) + " is no such unit");
    if (std::abs(value / unit - 1) < 1e-6) return;
    unit = value;
    warn(call, fmt::format("{} is not the libraries' unit; we follow it, but OpenSTA does not",
                           quote_excerpt(options[key])));
  };
  set("-time", "s", 1e-9, units_.ns);
  set("-capacitance", "f", 1e-12, units_.pf);
}

void SdcReader::set_timing_derate(const TclCall& call) {
  const TclOptions options(
      call, {}, {"-early", "-late", "-clock", "-data", "-cell_delay", "-net_delay", "-cell_check"});
  const std::vector<std::string>& words = options.rest(1, 2);
  const double factor = call.number(words[0], 0, 100);
  if (!applies(options, "-late", "-early") || !applies(options, "-data", "-clock")) return;
  if (words.size() == 2 && objects_.collection(call, words[1]) != List{SdcObject{}})
    call.fail("a derate of single cells or nets is not supported");
  const bool delays =
      !options.has("-cell_delay") && !options.has("-net_delay") && !options.has("-cell_check");
  if (delays || options.has("-cell_delay")) constraints_.derates.cell = factor;
  if (delays || options.has("-net_delay")) constraints_.derates.net = factor;
  if (options.has("-cell_check")) constraints_.derates.check = factor;
}

void SdcReader::set_case_analysis(const TclCall& call) {
  const std::vector<std::string> words = TclOptions(call, {}).rest(2, 2);
  const bool is_one = words[0] == "1" || words[0] == "one";
  if (!is_one && words[0] != "0" && words[0] != "zero")
    call.fail("expected 0 or 1, found " + quote_excerpt(words[0]));
  for (const Connection pin : pins_or_ports(call, words[1]))
    constraints_.cases[pin] = is_one ? chip::Logic::kOne : chip::Logic::kZero;
}

void SdcReader::set_disable_timing(const TclCall& call) {
  const TclOptions options(call, {"-from", "-to"});
  const auto pin_of = [&](const chip::Cell& cell,
                          std::string_view key) -> std::optional<std::uint32_t> {
    if (!options.has(key)) return std::nullopt;
    const auto pin = cell.pin_names.find(trim(options[key]));
    if (!pin) call.fail("the cell has no pin " + quote_excerpt(options[key]));
    return pin;
  };
  for (const SdcObject object :
       objects_.resolve(call, options.rest(1, 1)[0],
                        {Kind::kInstance, Kind::kPin, Kind::kPort, Kind::kCell, Kind::kCellPin})) {
    if (object.kind == Kind::kCellPin) {
      constraints_.disabled_in_cells.insert(
          {{object.id, {object.pin, {}}}, {object.id, {{}, object.pin}}});
    } else if (object.kind == Kind::kCell) {
      const chip::Cell& cell = liberty_.cells[object.id];
      constraints_.disabled_in_cells.insert(
          {object.id, {pin_of(cell, "-from"), pin_of(cell, "-to")}});
    } else if (object.kind != Kind::kInstance) {
      constraints_.disabled_pins.insert(objects_.pins(object)[0]);
    } else if (const chip::Cell* cell = objects_.cell_of(object.id)) {
      constraints_.disabled_in_instances.insert(
          {object.id, {pin_of(*cell, "-from"), pin_of(*cell, "-to")}});
    }
  }
}

}  // namespace wireloom::formats
