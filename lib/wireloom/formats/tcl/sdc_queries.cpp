// The commands that make collections, and look into them.
#include <fmt/format.h>

#include "wireloom/base/text.h"
#include "wireloom/formats/tcl/sdc.h"
#include "wireloom/netlist/floorplan.h"

namespace wireloom::formats {
namespace {

std::vector<std::string_view> split_at(std::string_view text, std::string_view separator) {
  std::vector<std::string_view> parts;
  for (std::size_t at = text.find(separator); at != std::string_view::npos;
       at = text.find(separator)) {
    parts.push_back(text.substr(0, at));
    text.remove_prefix(at + separator.size());
  }
  parts.push_back(text);
  return parts;
}

// "direction == input", or with !=, =~ or !~.
struct FilterTerm {
  FilterTerm(const TclCall& call, std::string_view text) {
    const std::size_t at = text.find_first_of("=!");
    const std::string_view sign = text.substr(std::min(at, text.size()), 2);
    if ((sign != "==" && sign != "!=" && sign != "=~" && sign != "!~") ||
        text.find_first_of("()") != std::string_view::npos)
      call.fail("expected a filter such as {name =~ a*}, found " + quote_excerpt(text));
    key = trim(text.substr(0, at));
    value = trim(text.substr(at + 2));
    if (value.size() >= 2 && value.starts_with('"')) value = value.substr(1, value.size() - 2);
    if (value == "true" || value == "false") value = value == "true" ? "1" : "0";
    is_pattern = sign[1] == '~';
    is_negated = sign[0] == '!';
  }

  [[nodiscard]] bool accepts(std::string_view actual) const {
    return (is_pattern ? matches_glob(value, actual) : value == actual) != is_negated;
  }

  std::string_view key;
  std::string_view value;
  bool is_pattern;
  bool is_negated;
};

std::string lower_case(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = is_letter(c) ? static_cast<char>(c | ' ') : c;
  return result;
}

// In order of their first mention.
SdcObjects::List without_repeats(SdcObjects::List objects) {
  std::set<SdcObject> seen;
  std::erase_if(objects, [&](SdcObject object) { return !seen.insert(object).second; });
  return objects;
}

}  // namespace

SdcReader::List SdcReader::filtered(const TclCall& call, List objects, std::string_view filter) {
  std::vector<std::vector<FilterTerm>> alternatives;
  for (const std::string_view alternative : split_at(filter, "||")) {
    alternatives.emplace_back();
    for (const std::string_view term : split_at(alternative, "&&"))
      alternatives.back().emplace_back(call, term);
  }
  const std::size_t offered = objects.size();
  std::erase_if(objects, [&](SdcObject object) {
    const auto holds = [&](const FilterTerm& term) {
      return term.accepts(objects_.property(call, object, term.key));
    };
    return std::ranges::none_of(
        alternatives, [&](const auto& terms) { return std::ranges::all_of(terms, holds); });
  });
  if (objects.empty() && offered > 0) objects_.warn_unmatched(call, trim(filter));
  return objects;
}

SdcReader::List SdcReader::related(const TclCall& call, Kind kind, const std::string& text) {
  if (kind < Kind::kPort || kind > Kind::kNet)
    call.fail("the option '-of_objects' is not supported");
  List found;
  for (const SdcObject owner :
       objects_.resolve(call, text, {Kind::kInstance, Kind::kPin, Kind::kNet, Kind::kPort})) {
    for (const Connection pin : objects_.pins(owner)) {
      if (kind == SdcObject::of(pin).kind) found.push_back(SdcObject::of(pin));
      if (kind == Kind::kInstance && !pin.is_port()) found.push_back({kind, pin.instance});
      if (kind != Kind::kNet) continue;
      if (const auto net = objects_.net_of(pin)) found.push_back({kind, *net});
    }
  }
  return without_repeats(std::move(found));
}

SdcReader::List SdcReader::get_by_pattern(const TclCall& call, const TclOptions& options, Kind kind,
                                          const std::string& pattern) {
  const bool any_case = options.has("-nocase");
  const std::string wanted = any_case && !options.has("-regexp") ? lower_case(pattern) : pattern;
  const auto matches = [&](std::string_view name) {
    if (options.has("-regexp")) return tcl_.matches(call, wanted, std::string(name), any_case);
    return matches_glob(wanted, any_case ? lower_case(name) : name);
  };
  if (options.has("-hierarchical")) {
    // The pattern may also begin at any level.
    return objects_.find_if(kind, [&](std::string_view name) {
      for (std::size_t slash = 0; slash != std::string_view::npos; name.remove_prefix(slash + 1)) {
        if (matches(name)) return true;
        slash = name.find('/');
      }
      return false;
    });
  }
  if (const auto object = objects_.from_handle(pattern))
    return object->kind == kind ? List{*object}
                                : objects_.find(kind, literal_glob(objects_.name(*object)));
  return any_case || options.has("-regexp") ? objects_.find_if(kind, matches)
                                            : objects_.find(kind, pattern);
}

SdcReader::List SdcReader::get(const TclCall& call, Kind kind) {
  const TclOptions options(call, {"-filter", "-of_objects"},
                           {"-hierarchical", "-regexp", "-nocase", "-quiet"});
  const std::vector<std::string>& rest = options.rest(0, options.has("-of_objects") ? 0 : 1);
  List found;
  if (options.has("-of_objects")) {
    found = related(call, kind, options["-of_objects"]);
  } else {
    const std::string patterns = rest.empty() ? "*" : rest[0];
    // Read as a list, a regular expression would lose its backslashes.
    const bool as_written =
        options.has("-regexp") && patterns.find_first_of(" \t\n") == std::string::npos;
    for (const std::string& pattern :
         as_written ? std::vector{patterns} : SdcObjects::words(call, patterns)) {
      const List own = get_by_pattern(call, options, kind, pattern);
      if (own.empty() && !options.has("-quiet")) objects_.warn_unmatched(call, pattern);
      found.insert(found.end(), own.begin(), own.end());
    }
  }
  return options.has("-filter") ? filtered(call, std::move(found), options["-filter"]) : found;
}

SdcReader::List SdcReader::all_ports(const TclCall& call, Direction unwanted) {
  const TclOptions options(call, {}, {"-no_clocks"});
  (void)options.rest(0, 0);
  std::set<Connection> clocks;
  for (const chip::Clock& clock : constraints_.clocks) {
    if (options.has("-no_clocks")) clocks.insert(clock.sources.begin(), clock.sources.end());
  }
  List found;
  for (PortId id = 0; id < chip_.ports.size(); ++id) {
    if (chip_.ports[id].direction != unwanted && !clocks.contains({Connection::kPort, id}))
      found.push_back({Kind::kPort, id});
  }
  return found;
}

SdcReader::List SdcReader::all_registers(const TclCall& call) {
  const TclOptions options(call, {},
                           {"-cells", "-data_pins", "-clock_pins", "-output_pins", "-async_pins",
                            "-level_sensitive", "-edge_triggered"});
  (void)options.rest(0, 0);
  const bool data = options.has("-data_pins");
  const bool clocks = options.has("-clock_pins");
  const bool outputs = options.has("-output_pins");
  const bool resets = options.has("-async_pins");
  const bool latches = applies(options, "-level_sensitive", "-edge_triggered");
  const bool flip_flops = applies(options, "-edge_triggered", "-level_sensitive");
  List found;
  for (InstanceId id = 0; id < chip_.instance_count(); ++id) {
    const chip::Cell* cell = objects_.cell_of(id);
    if (cell == nullptr || !(cell->storage == chip::Storage::kLatch ? latches : flip_flops) ||
        std::ranges::count(cell->arcs, chip::ArcKind::kLaunch, &chip::Arc::kind) == 0)
      continue;
    if (!data && !clocks && !outputs && !resets) found.push_back({Kind::kInstance, id});
    const auto add = [&](std::uint32_t cell_pin) {
      if (const auto pin = chip_.library.find_pin(chip_.masters[id], cell->pin_names[cell_pin]))
        found.push_back({Kind::kPin, id, *pin});
    };
    for (const chip::Arc& arc : cell->arcs) {
      const bool launches = arc.kind == chip::ArcKind::kLaunch;
      if ((clocks && launches) || (resets && arc.kind == chip::ArcKind::kPresetOrClear))
        add(arc.from);
      if ((outputs && launches) || (data && arc.kind == chip::ArcKind::kSetup)) add(arc.to);
    }
  }
  return without_repeats(std::move(found));
}

void SdcReader::define_queries() {
  const std::initializer_list<std::pair<std::string, Kind>> kinds = {
      {"get_clock", Kind::kClock}, {"get_port", Kind::kPort}, {"get_cell", Kind::kInstance},
      {"get_pin", Kind::kPin},     {"get_net", Kind::kNet},   {"get_lib_pin", Kind::kCellPin}};
  for (const auto& [singular, kind] : kinds) {
    for (const std::string& name : {singular, singular + "s"})
      define_query(name, [this, kind = kind](const TclCall& call) { return get(call, kind); });
  }
  // These go by name, since set_dont_use takes them too.
  tcl_.define("get_lib_cells", [this](const TclCall& call) {
    std::vector<std::string> names;
    for (const SdcObject cell : get(call, Kind::kCell)) names.push_back(objects_.name(cell));
    return names;
  });
  define_query("all_inputs",
               [this](const TclCall& call) { return all_ports(call, Direction::kOutput); });
  define_query("all_outputs",
               [this](const TclCall& call) { return all_ports(call, Direction::kInput); });
  define_query("all_registers", [this](const TclCall& call) { return all_registers(call); });
  define_query("all_clocks", [this](const TclCall&) { return objects_.find(Kind::kClock, "*"); });
  for (const char* name : {"current_design", "get_designs"})
    define_query(name, [](const TclCall&) { return List{SdcObject{}}; });
}

void SdcReader::define_collection_commands() {
  tcl_.alias("foreach_in_collection", "foreach");
  tcl_.alias("sizeof_collection", "llength");
  tcl_.alias("add_to_collection", "concat");
  for (const char* name : {"remove_from_collection", "delete_from_list"}) {
    define_query(name, [this](const TclCall& call) {
      const std::vector<std::string> words = TclOptions(call, {}).rest(2, 2);
      List kept = objects_.collection(call, words[0]);
      List removed = objects_.collection(call, words[1]);
      std::ranges::sort(removed);
      std::erase_if(kept,
                    [&](SdcObject object) { return std::ranges::binary_search(removed, object); });
      return kept;
    });
  }
  define_query("filter_collection", [this](const TclCall& call) {
    const std::vector<std::string> words = TclOptions(call, {}).rest(2, 2);
    return filtered(call, objects_.collection(call, words[0]), words[1]);
  });
  const auto joined = [this](const TclCall& call, const std::string& text, std::string_view key) {
    std::vector<std::string> values;
    for (const SdcObject object : objects_.collection(call, text))
      values.push_back(objects_.property(call, object, key));
    return fmt::format("{}", fmt::join(values, " "));
  };
  for (const std::string_view name : {"get_full_name", "get_object_name", "get_name"}) {
    tcl_.define_word(std::string(name), [=](const TclCall& call) {
      return joined(call, TclOptions(call, {}).rest(1, 1)[0],
                    name == "get_name" ? "name" : "full_name");
    });
  }
  for (const char* name : {"get_property", "get_attribute"}) {
    tcl_.define_word(name, [=](const TclCall& call) {
      const std::vector<std::string> words = TclOptions(call, {}).rest(2, 2);
      return joined(call, words[0], words[1]);
    });
  }
}

}  // namespace wireloom::formats
