#include <fmt/format.h>

#include "wireloom/base/text.h"
#include "wireloom/formats/tcl/sdc.h"

namespace wireloom::formats {
namespace {

using chip::ClockId;

void set_early_late(chip::EarlyLate& values, double value, chip::EdgeSet edges, bool early,
                    bool late) {
  for (const chip::Edge edge : chip::kEdges) {
    if (edges[edge] && early) values.early[edge] = value;
    if (edges[edge] && late) values.late[edge] = value;
  }
}

std::vector<std::string> three_words(const TclCall& call, const std::string& text) {
  std::vector<std::string> words = call.list(text);
  if (words.size() != 3) call.fail("expected three edges, found " + quote_excerpt(text));
  return words;
}

}  // namespace

ClockId SdcReader::one_clock(const TclCall& call, const std::string& text) {
  const List clocks = objects_.resolve(call, text, {Kind::kClock});
  if (clocks.size() != 1) call.fail(fmt::format("expected one clock, found {}", clocks.size()));
  return clocks[0].id;
}

void SdcReader::add_clock(const TclCall& call, const TclOptions& options, chip::Clock clock) {
  constexpr std::size_t kMaxClocks = 10'000;
  const std::vector<std::string>& rest = options.rest(0, 1);
  if (!rest.empty()) clock.sources = pins_or_ports(call, rest[0]);
  clock.name = options.has("-name") || clock.sources.empty() ? options["-name"]
                                                             : chip_.plain_name(clock.sources[0]);
  std::ranges::sort(clock.sources);
  std::vector<chip::Clock>& clocks = constraints_.clocks;
  for (chip::Clock& other : clocks) {
    const auto is_taken = [&](Connection pin) {
      return std::ranges::binary_search(clock.sources, pin);
    };
    if (!options.has("-add") && std::erase_if(other.sources, is_taken) > 0)
      other.is_replaced = other.sources.empty();
  }
  const auto same = std::ranges::find(clocks, clock.name, &chip::Clock::name);
  if (same == clocks.end()) {
    if (clocks.size() == kMaxClocks)
      call.fail(fmt::format("a design may have {} clocks", kMaxClocks));
    return clocks.push_back(std::move(clock));
  }
  // Its latency and the like stay.
  same->where = clock.where;
  same->period_ns = clock.period_ns;
  same->edge_ns = clock.edge_ns;
  same->derivation = std::move(clock.derivation);
  same->sources = std::move(clock.sources);
  same->is_replaced = false;
}

void SdcReader::create_clock(const TclCall& call) {
  const TclOptions options(call, {"-name", "-period", "-waveform", "-comment"}, {"-add"});
  chip::Clock clock{"", call.where, time_ns(call, options["-period"], 1e-6)};
  clock.edge_ns = {0, clock.period_ns / 2};
  if (options.has("-waveform")) {
    const std::vector<std::string> words = call.list(options["-waveform"]);
    if (words.size() != 2) call.fail("a waveform must have one rising and one falling edge");
    clock.edge_ns = {time_ns(call, words[0]), time_ns(call, words[1])};
    if (clock.edge_ns[1] < clock.edge_ns[0]) call.fail("the edges of a waveform must ascend");
  }
  add_clock(call, options, std::move(clock));
}

void SdcReader::create_generated_clock(const TclCall& call) {
  constexpr double kMaxFactor = 1e6;
  const TclOptions options(call,
                           {"-name", "-source", "-master_clock", "-divide_by", "-multiply_by",
                            "-duty_cycle", "-edges", "-edge_shift", "-comment"},
                           {"-add", "-invert", "-combinational"});
  const std::vector<Connection> sources = pins_or_ports(call, options["-source"]);
  if (sources.size() != 1) call.fail("-source must be one pin or port");
  const auto whole = [&](const std::string& text) {
    const double value = call.number(text, 1, kMaxFactor);
    if (value != std::floor(value))
      call.fail("expected a whole number, found " + quote_excerpt(text));
    return static_cast<int>(value);
  };
  chip::ClockDerivation rule{sources[0]};
  rule.inverted = options.has("-invert");
  if (options.has("-master_clock")) rule.master = one_clock(call, options["-master_clock"]);
  if (options.has("-duty_cycle"))
    rule.duty_cycle = call.number(options["-duty_cycle"], 0, 100) / 100;
  if (options.has("-divide_by")) {
    rule.divide_by = whole(options["-divide_by"]);
  } else if (options.has("-multiply_by")) {
    rule.multiply_by = whole(options["-multiply_by"]);
  } else if (options.has("-edges")) {
    for (const std::string& word : three_words(call, options["-edges"]))
      rule.edges.push_back(whole(word));
    if (!std::ranges::is_sorted(rule.edges)) call.fail("the edges must ascend");
  } else if (!options.has("-combinational")) {
    call.fail("expected -divide_by, -multiply_by, -edges or -combinational");
  }
  if (options.has("-edge_shift")) {
    std::ranges::transform(three_words(call, options["-edge_shift"]), rule.edge_shifts_ns.begin(),
                           [&](const std::string& word) { return time_ns(call, word); });
  }
  (void)options.rest(1, 1);
  add_clock(call, options, {.name = "", .where = call.where, .derivation = std::move(rule)});
}

void SdcReader::set_clock_latency(const TclCall& call) {
  const TclOptions options(call, {"-clock"},
                           {"-source", "-rise", "-fall", "-min", "-max", "-early", "-late"});
  const std::vector<std::string>& words = options.rest(2, 2);
  const double latency = time_ns(call, words[0]);
  const bool early = applies(options, "-min", "-max") && applies(options, "-early", "-late");
  const bool late = applies(options, "-max", "-min") && applies(options, "-late", "-early");
  const bool at_source = options.has("-source");
  for (const SdcObject object :
       objects_.resolve(call, words[1], {Kind::kClock, Kind::kPort, Kind::kPin})) {
    if (object.kind == Kind::kClock) {
      chip::Clock& clock = constraints_.clocks[object.id];
      set_early_late(at_source ? clock.source_latency_ns : clock.latency_ns, latency,
                     edges(options), early, late);
      continue;
    }
    if (at_source) call.fail("-source is supported for clocks only; use get_clocks");
    const ClockId clock = options.has("-clock") ? one_clock(call, options["-clock"]) : chip::kNone;
    set_early_late(constraints_.pin_latency_ns[{objects_.pins(object)[0], clock}], latency,
                   edges(options), early, late);
  }
}

void SdcReader::set_clock_transition(const TclCall& call) {
  const TclOptions options(call, {}, {"-rise", "-fall", "-min", "-max"});
  const std::vector<std::string>& words = options.rest(2, 2);
  for (const SdcObject clock : objects_.resolve(call, words[1], {Kind::kClock})) {
    set_early_late(constraints_.clocks[clock.id].slew_ns, time_ns(call, words[0], 0),
                   edges(options), applies(options, "-min", "-max"),
                   applies(options, "-max", "-min"));
  }
}

void SdcReader::set_clock_uncertainty(const TclCall& call) {
  const TclOptions options(call,
                           {"-from", "-rise_from", "-fall_from", "-to", "-rise_to", "-fall_to"},
                           {"-setup", "-hold", "-rise", "-fall"});
  const auto clock_edges = [&](std::string_view end, chip::EdgeSet wanted) {
    std::vector<chip::ClockEdge> found;
    for (const auto& [key, text] : options.given()) {
      if (!key.ends_with(end)) continue;
      for (const SdcObject clock : objects_.resolve(call, text, {Kind::kClock})) {
        if (wanted[chip::kRise] && !key.starts_with("-fall"))
          found.push_back({clock.id, chip::kRise});
        if (wanted[chip::kFall] && !key.starts_with("-rise"))
          found.push_back({clock.id, chip::kFall});
      }
    }
    return found;
  };
  const std::vector<std::string>& words = options.rest(1, 2);
  const double uncertainty = time_ns(call, words[0]);
  if (!applies(options, "-setup", "-hold")) return;
  if (words.size() == 2) {
    for (const SdcObject clock : objects_.resolve(call, words[1], {Kind::kClock}))
      constraints_.clocks[clock.id].uncertainty_ns = uncertainty;
    return;
  }
  const std::vector<chip::ClockEdge> launches = clock_edges("from", chip::kBothEdges);
  const std::vector<chip::ClockEdge> captures = clock_edges("to", edges(options));
  if (launches.empty() || captures.empty())
    warn(call, "it names no pair of clocks, and has no effect");
  for (const chip::ClockEdge launch : launches) {
    for (const chip::ClockEdge capture : captures)
      constraints_.uncertainty_ns[{launch, capture}] = uncertainty;
  }
}

void SdcReader::set_clock_groups(const TclCall& call) {
  const TclOptions options(
      call, {"-name", "-group", "-comment"},
      {"-logically_exclusive", "-physically_exclusive", "-asynchronous", "-allow_paths"});
  (void)options.rest(0, 0);
  chip::ClockGroups all;
  for (const std::string& text : options.all("-group")) {
    std::vector<ClockId>& group = all.groups.emplace_back();
    for (const SdcObject clock : objects_.resolve(call, text, {Kind::kClock}))
      group.push_back(clock.id);
  }
  if (!options.has("-allow_paths")) constraints_.clock_groups.push_back(std::move(all));
}

void SdcReader::set_clock_gating_check(const TclCall& call) {
  const TclOptions options(call, {"-setup", "-hold"});
  if (!options.has("-setup")) return;
  const double setup = time_ns(call, options["-setup"]);
  const std::vector<std::string>& rest = options.rest(0, 1);
  for (const SdcObject object :
       rest.empty() ? List{SdcObject{}}
                    : objects_.resolve(call, rest[0], {Kind::kClock, Kind::kDesign})) {
    if (object.kind == Kind::kClock) constraints_.clocks[object.id].gating_setup_ns = setup;
    if (object.kind == Kind::kDesign) constraints_.gating_setup_ns = setup;
  }
}

}  // namespace wireloom::formats
