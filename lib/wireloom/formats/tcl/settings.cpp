#include "wireloom/formats/tcl/settings.h"

#include <fmt/format.h>

#include "wireloom/base/text.h"

namespace wireloom::formats {

TclInterpreter& SettingsReader::interpreter() {
  if (interpreter_) return *interpreter_;
  interpreter_.emplace(open_, monitor_, max_seconds_);
  define_routing_commands();
  define_placement_commands();
  define_power_commands();
  // OpenROAD's database, as far as its platform files and our own scripts use it.
  for (const char* name : {"ord::get_db_block", "ord::get_db_tech"})
    interpreter_->define(
        name, [](const TclCall&) { return std::vector<std::string>{"openroad_database"}; });
  interpreter_->define("openroad_database", [](const TclCall& call) {
    const std::string method = call.words.empty() ? "" : call.words[0];
    if (method == "findInst") return std::vector{call.command};
    if (method != "getVias" && method != "setPlacementStatus")
      call.fail(quote_excerpt(method) + " is not supported");
    return std::vector<std::string>();
  });
  for (const char* name :
       {"set_thread_count", "suppress_message", "unsuppress_message", "set_debug_level"})
    define(name, [](const TclCall&) {});
  return *interpreter_;
}

void SettingsReader::define(const std::string& name, std::function<void(const TclCall&)> action) {
  interpreter_->define(name, [action = std::move(action)](const TclCall& call) {
    action(call);
    return std::vector<std::string>();
  });
}

LayerId SettingsReader::layer(const TclCall& call, std::string_view name) const {
  const std::optional<LayerId> id = chip_.library.layer_names.find(trim(name));
  if (!id) call.fail("no LEF defines the layer " + quote_excerpt(name));
  return *id;
}

// "metal2-metal10", or one layer.
chip::LayerRange SettingsReader::layer_range(const TclCall& call, std::string_view text) const {
  const std::size_t dash =
      chip_.library.layer_names.find(text) ? std::string_view::npos : text.find('-');
  const chip::LayerRange range{layer(call, text.substr(0, dash)),
                               layer(call, text.substr(dash + 1))};
  const int lowest = chip_.library.layers[range.lowest].level;
  if (lowest < 0 || chip_.library.layers[range.highest].level < lowest)
    call.fail("expected routing layers from the lowest to the highest, found " +
              quote_excerpt(text));
  return range;
}

void SettingsReader::set_wire_rc(const TclCall& call) {
  const TclOptions options(call,
                           {"-layer", "-layers", "-resistance", "-capacitance", "-h_resistance",
                            "-h_capacitance", "-v_resistance", "-v_capacitance", "-corner"},
                           {"-signal", "-data", "-clock"});
  chip::WireModels given;
  for (const char* key : {"-layer", "-layers"}) {
    for (const std::string& name :
         options.has(key) ? call.list(options[key]) : std::vector<std::string>()) {
      const LayerId id = layer(call, name);
      (chip_.library.layers[id].vertical ? given.vertical : given.horizontal).layers.push_back(id);
    }
  }
  if (given.vertical.layers.empty()) given.vertical.layers = given.horizontal.layers;
  if (given.horizontal.layers.empty()) given.horizontal.layers = given.vertical.layers;
  const auto value = [&](const std::string& direction, const std::string& quantity) {
    const std::string key =
        options.has("-" + direction + quantity) ? "-" + direction + quantity : "-" + quantity;
    return options.has(key) ? std::optional(call.number(options[key], 0, 1e30)) : std::nullopt;
  };
  given.horizontal.own = {value("h_", "resistance"), value("h_", "capacitance")};
  given.vertical.own = {value("v_", "resistance"), value("v_", "capacitance")};
  const bool signals = options.has("-signal") || options.has("-data");
  if (signals || !options.has("-clock")) chip_.settings.signal_wires = given;
  if (!signals || options.has("-clock")) chip_.settings.clock_wires = given;
}

void SettingsReader::make_tracks(const TclCall& call) {
  const TclOptions options(call, {"-x_pitch", "-y_pitch", "-x_offset", "-y_offset"});
  if (options.rest(0, 1).empty()) return;
  const LayerId id = layer(call, options.rest(0, 1)[0]);
  for (const bool vertical : {true, false}) {
    const auto length = [&](const std::string& what, Length otherwise) {
      const std::string key = (vertical ? "-x_" : "-y_") + what;
      return options.has(key) ? tcl_length(call, options[key]) : otherwise;
    };
    const Length pitch = length("pitch", chip_.library.layers[id].pitch);
    if (pitch <= 0) call.fail("the layer has no pitch");
    const Length offset = length("offset", pitch / 2);
    chip_.settings.track_patterns.push_back({id, vertical, offset > 0 ? offset : pitch, pitch});
  }
}

void SettingsReader::define_routing_commands() {
  chip::FlowSettings& settings = chip_.settings;
  define("set_routing_layers", [&, this](const TclCall& call) {
    const TclOptions options(call, {"-signal", "-clock"});
    if (options.has("-signal")) settings.signal_layers = layer_range(call, options["-signal"]);
    if (options.has("-clock")) settings.clock_layers = layer_range(call, options["-clock"]);
  });
  define("set_global_routing_layer_adjustment", [&, this](const TclCall& call) {
    const std::vector<std::string> words = TclOptions(call, {}).rest(2, 2);
    const double adjustment = call.number(words[1], -10, 1);  // Below 0 it adds tracks.
    if (words[0] == "*") {
      settings.adjustment = adjustment;
      return;
    }
    const std::vector<chip::Layer>& layers = chip_.library.layers;
    const auto [lowest, highest] = layer_range(call, words[0]);
    for (const LayerId id : chip_.library.routing_layers()) {
      if (layers[id].level >= layers[lowest].level && layers[id].level <= layers[highest].level)
        settings.adjustments[id] = adjustment;
    }
  });
  define("set_macro_extension", [&](const TclCall& call) {
    settings.macro_extension = call.number(TclOptions(call, {}).rest(1, 1)[0], 0, 1000);
  });
  define("set_layer_rc", [&, this](const TclCall& call) {
    const TclOptions options(call, {"-layer", "-via", "-resistance", "-capacitance", "-corner"});
    chip::Parasitics& own =
        settings.layer_parasitics[layer(call, options[options.has("-via") ? "-via" : "-layer"])];
    if (options.has("-resistance")) own.resistance = call.number(options["-resistance"], 0, 1e30);
    if (options.has("-capacitance"))
      own.capacitance = call.number(options["-capacitance"], 0, 1e30);
  });
  define("set_wire_rc", [this](const TclCall& call) { set_wire_rc(call); });
  define("make_tracks", [this](const TclCall& call) { make_tracks(call); });
  define("set_dont_use", [&](const TclCall& call) {
    for (const std::string& word : call.words)
      std::ranges::copy(call.list(word), std::back_inserter(settings.dont_use));
  });
}

void SettingsReader::add_straps(const TclCall& call) {
  const TclOptions options(call,
                           {"-grid", "-layer", "-width", "-pitch", "-spacing", "-offset",
                            "-starts_with", "-number_of_straps", "-nets"},
                           {"-followpins", "-extend_to_core_ring", "-extend_to_boundary",
                            "-snap_to_grid", "-allow_out_of_core"});
  const auto length = [&](std::string_view key) {
    return options.has(key) ? tcl_length(call, options[key]) : 0;
  };
  chip::Straps straps{layer(call, options["-layer"]),
                      length("-width"),
                      length("-pitch"),
                      length("-offset"),
                      length("-spacing"),
                      options.has("-followpins")};
  if (!straps.follows_rails && (straps.width <= 0 || straps.pitch <= 0))
    call.fail("straps need -width and -pitch");
  if (!options.has("-spacing"))
    straps.spacing = std::max<Length>(0, straps.pitch / 2 - straps.width);
  straps.over_macros = is_macro_grid_[options.has("-grid") ? options["-grid"] : last_grid_];
  chip_.settings.straps.push_back(straps);
}

void SettingsReader::define_power_commands() {
  // Their other options change nothing that a placer decides.
  const auto after = [](const TclCall& call, std::string_view key) {
    const auto found = std::ranges::find(call.words, key);
    return call.words.end() - found > 1 ? std::optional(*(found + 1)) : std::nullopt;
  };
  define("define_pdn_grid", [=, this](const TclCall& call) {
    last_grid_ = after(call, "-name").value_or("");
    is_macro_grid_[last_grid_] = std::ranges::count(call.words, "-macro") > 0;
    const std::vector<std::string> halo = call.list(after(call, "-halo").value_or("0"));
    Xy& widest = chip_.settings.strap_halo;
    for (std::size_t side = 0; side < halo.size(); ++side) {
      if (side % 2 == 0) widest.x = std::max(widest.x, tcl_length(call, halo[side]));
      if (side % 2 == 1 || halo.size() == 1)
        widest.y = std::max(widest.y, tcl_length(call, halo[side]));
    }
  });
  define("add_pdn_stripe", [this](const TclCall& call) { add_straps(call); });
  for (const char* name : {"tapcell", "cut_rows"}) {
    define(name, [=, this](const TclCall& call) {
      if (const auto x = after(call, "-halo_width_x"))
        chip_.settings.row_halo.x = tcl_length(call, *x);
      if (const auto y = after(call, "-halo_width_y"))
        chip_.settings.row_halo.y = tcl_length(call, *y);
    });
  }
  for (const char* name :
       {"add_global_connection", "global_connect", "set_voltage_domain", "add_pdn_connect",
        "add_pdn_ring", "define_power_switch_cell", "pdngen", "place_endcaps", "place_tapcells"}) {
    define(name, [](const TclCall&) {});
  }
}

}  // namespace wireloom::formats
