#include "wireloom/formats/tcl/sdc.h"

namespace wireloom::formats {
namespace {

template <typename Value>
void sort_and_merge(std::vector<Value>& values) {
  std::ranges::sort(values);
  values.erase(std::ranges::unique(values).begin(), values.end());
}

}  // namespace

chip::PathPoints SdcReader::path_points(const TclCall& call, const std::string& key,
                                        const std::string& text) {
  const bool is_through = key.ends_with("through");
  const List objects =
      is_through
          ? objects_.resolve(call, text, {Kind::kPort, Kind::kInstance, Kind::kPin, Kind::kNet})
          : objects_.resolve(call, text, {Kind::kClock, Kind::kPort, Kind::kInstance, Kind::kPin});
  chip::PathPoints points{{}, {}, {!key.starts_with("-fall"), !key.starts_with("-rise")}};
  for (const SdcObject object : objects) {
    if (object.kind == Kind::kClock) points.clocks.push_back(object.id);
    const bool is_group = object.kind == Kind::kInstance || object.kind == Kind::kNet;
    for (const Connection pin : objects_.pins(object)) {
      const bool is_inout =
          !pin.is_port() && chip_.library.pins[pin.pin].direction == Direction::kInout;
      if (!is_group || is_inout || chip_.drives(pin) != key.ends_with("to"))
        points.pins.push_back(pin);
    }
    if (object.kind == Kind::kPin) points.named_pins.push_back(objects_.pins(object)[0]);
  }
  sort_and_merge(points.pins);
  sort_and_merge(points.clocks);
  sort_and_merge(points.named_pins);
  return points;
}

void SdcReader::add_exception(const TclCall& call, chip::PathException::Kind kind) {
  constexpr std::size_t kMaxThrough = 100;
  const TclOptions options(
      call,
      {"-from", "-rise_from", "-fall_from", "-through", "-rise_through", "-fall_through", "-to",
       "-rise_to", "-fall_to", "-comment"},
      {"-setup", "-hold", "-rise", "-fall", "-start", "-end", "-ignore_clock_latency"});
  chip::PathException exception{kind, call.where};
  const std::size_t values = kind == chip::PathException::Kind::kFalsePath ? 0 : 1;
  for (const std::string& word : options.rest(values, values)) {
    exception.value = kind == chip::PathException::Kind::kMaxDelay ? time_ns(call, word)
                                                                   : call.number(word, -1e6, 1e6);
  }
  exception.end_edges = edges(options);
  exception.counts_launch_cycles = options.has("-start");
  exception.ignores_latency = options.has("-ignore_clock_latency");
  for (const auto& [key, text] : options.given()) {
    const bool is_end = key.ends_with("from") || key.ends_with("to");
    if (!is_end && !key.ends_with("through")) continue;
    chip::PathPoints& points = !is_end               ? exception.through.emplace_back()
                               : key.ends_with("to") ? exception.to
                                                     : exception.from;
    if (!points.empty()) call.fail("-from and -to may each be given once");
    points = path_points(call, key, text);
    // Without its points it would apply to every path.
    if (points.empty()) return warn(call, key + " names nothing, so the exception has no effect");
  }
  if (exception.through.size() > kMaxThrough) call.fail("it has too many -through options");
  if (values == 0 && exception.from.empty() && exception.through.empty() && exception.to.empty())
    call.fail("expected -from, -through or -to");
  if (applies(options, "-setup", "-hold")) constraints_.exceptions.push_back(std::move(exception));
}

}  // namespace wireloom::formats
