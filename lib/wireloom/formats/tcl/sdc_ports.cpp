#include "wireloom/base/text.h"
#include "wireloom/formats/tcl/sdc.h"

namespace wireloom::formats {
namespace {

template <typename Value, typename Given>
void set_by_edge(chip::ByEdge<Value>& values, chip::EdgeSet edges, const Given& value) {
  for (const chip::Edge edge : chip::kEdges) {
    if (edges[edge]) values[edge] = value;
  }
}

}  // namespace

std::vector<chip::PortConstraints*> SdcReader::ports(const TclCall& call, const std::string& text) {
  std::vector<chip::PortConstraints*> found;
  for (const Connection pin : pins_or_ports(call, text)) {
    if (!pin.is_port())
      call.fail("only ports are supported here, not " + quote_excerpt(chip_.plain_name(pin)));
    found.push_back(&constraints_.ports[pin.pin]);
  }
  return found;
}

void SdcReader::set_port_delay(const TclCall& call, bool is_input) {
  const TclOptions options(call, {"-clock"},
                           {"-clock_fall", "-rise", "-fall", "-min", "-max", "-add_delay",
                            "-source_latency_included", "-network_latency_included"});
  const std::vector<std::string>& words = options.rest(2, 2);
  const double delay = time_ns(call, words[0]);
  const chip::ClockEdge reference{
      options.has("-clock") ? one_clock(call, options["-clock"]) : chip::kNone,
      options.has("-clock_fall") ? chip::kFall : chip::kRise};
  const bool adds = options.has("-add_delay");
  const chip::EdgeSet changed = applies(options, "-max", "-min") ? edges(options) : chip::EdgeSet{};
  for (chip::PortConstraints* port : ports(call, words[1])) {
    std::vector<chip::PortDelay>& delays = is_input ? port->input_delays : port->output_delays;
    if (!adds)
      std::erase_if(delays,
                    [&](const chip::PortDelay& other) { return other.reference != reference; });
    const auto same = std::ranges::find(delays, reference, &chip::PortDelay::reference);
    chip::PortDelay& own =
        same != delays.end() ? *same : delays.emplace_back(chip::PortDelay{reference});
    for (const chip::Edge edge : chip::kEdges) {
      if (changed[edge])
        own.delay_ns[edge] = adds ? std::max(delay, own.delay_ns[edge].value_or(delay)) : delay;
    }
    own.includes_source_latency = options.has("-source_latency_included");
    own.includes_latency = options.has("-network_latency_included");
  }
}

void SdcReader::set_load(const TclCall& call) {
  const TclOptions options(call, {}, {"-rise", "-fall", "-min", "-max", "-pin_load", "-wire_load"});
  const std::vector<std::string>& words = options.rest(2, 2);
  const double load = call.number(words[0], 0, 1e9) * units_.pf;
  if (!applies(options, "-max", "-min")) return;
  for (chip::PortConstraints* port : ports(call, words[1]))
    set_by_edge(options.has("-wire_load") ? port->wire_load_pf : port->pin_load_pf, edges(options),
                load);
}

void SdcReader::set_input_transition(const TclCall& call) {
  const TclOptions options(call, {"-clock"}, {"-rise", "-fall", "-min", "-max", "-clock_fall"});
  const std::vector<std::string>& words = options.rest(2, 2);
  if (!applies(options, "-max", "-min")) return;
  for (chip::PortConstraints* port : ports(call, words[1]))
    set_by_edge(port->slew_ns, edges(options), time_ns(call, words[0], 0));
}

void SdcReader::set_driving_cell(const TclCall& call) {
  const TclOptions options(call,
                           {"-lib_cell", "-library", "-pin", "-from_pin", "-input_transition_rise",
                            "-input_transition_fall"},
                           {"-rise", "-fall", "-min", "-max", "-no_design_rule", "-dont_scale"});
  const auto id = liberty_.cell_names.find(trim(options["-lib_cell"]));
  if (!id) call.fail("no library has the cell " + quote_excerpt(options["-lib_cell"]));
  const chip::Cell& cell = liberty_.cells[*id];
  const auto named = [&](std::string_view key, std::uint32_t pin) {
    return !options.has(key) || cell.pin_names[pin] == trim(options[key]);
  };
  const auto arc = std::ranges::find_if(cell.arcs, [&](const chip::Arc& one) {
    return !is_check(one.kind) && named("-pin", one.to) && named("-from_pin", one.from);
  });
  if (arc == cell.arcs.end())
    return warn(call, "the cell has no such arc, so the ports keep their drive");
  chip::DrivingCell driver{*id, arc->from, arc->to};
  for (const chip::Edge edge : chip::kEdges) {
    const char* key = edge == chip::kRise ? "-input_transition_rise" : "-input_transition_fall";
    if (options.has(key)) driver.input_slew_ns[edge] = time_ns(call, options[key], 0);
  }
  if (!applies(options, "-max", "-min")) return;
  for (chip::PortConstraints* port : ports(call, options.rest(1, 1)[0]))
    set_by_edge(port->driver, edges(options), driver);
}

}  // namespace wireloom::formats
