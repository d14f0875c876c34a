#include "wireloom/timing/stage.h"

#include <numbers>

namespace wireloom::timing {
namespace {

// Tables that go on without end must not take a time out of the range of floats.
constexpr float kLongestNs = 1e9F;

// A gate's output under its load, for one transition.
struct GateOutput {
  float delay_ns = 0;
  float swing_ns = 0;
  std::optional<WaveformTable::Case> shape = {};  // None if the load is as good as a capacitor.
};

// Where a node's load lies on the axis of the latest table, which its arcs nearly always share.
struct LoadPlace {
  // OpenSTA measures a gate's resistance over the next femtofarad.
  static constexpr float kProbePf = 1e-3F;

  std::uint32_t axis = kNone;
  chip::AxisPlace total;
  chip::AxisPlace probe;
};

GateOutput drive_load(const DelayTables& tables, const Transition& step, float swing_ns,
                      const LoadPlace& place, const route::PiLoad& load,
                      const WaveformTable& waveform) {
  const float total = load.total_pf[step.out];
  const float far = load.far_pf[step.out];
  const float far_ns = load.far_ns[step.out];
  const chip::AxisPlace row = tables.row(step, swing_ns);
  GateDelay gate = tables.at(step, row, place.total);
  if (far <= 1e-3F * (total - far) || gate.swing_ns <= 0) return {gate.delay_ns, gate.swing_ns};
  const float kohm = std::abs(place.probe.index == place.total.index
                                  ? gate.kohm
                                  : (tables.at(step, row, place.probe).delay_ns - gate.delay_ns) /
                                        LoadPlace::kProbePf);
  // Like OpenSTA, take the load as one capacitor if the gate's resistance is a thousand times the
  // wire's, or if it has next to none.
  constexpr float kLeastKohm = 1e-5F;
  if (far_ns <= 1e-3F * std::numbers::ln2_v<float> * kohm * far || kohm < kLeastKohm)
    return {gate.delay_ns, gate.swing_ns};
  // The wire hides part of the load, which makes the output faster, which hides still more.
  constexpr float kSettled = 0.99F;
  constexpr int kMostRounds = 5;
  for (int round = 1;; ++round) {
    const float before = gate.swing_ns;
    const WaveformTable::Case shape =
        WaveformTable::locate(before, kohm * total, far_ns, far / total);
    const auto [load_share, swing_ratio] = waveform.at_driver(shape);
    gate = tables.at(step, row, tables.column(step, total * load_share));
    if (gate.swing_ns > kSettled * before || gate.swing_ns <= 0 || round == kMostRounds)
      return {gate.delay_ns, gate.swing_ns * swing_ratio, shape};
  }
}

void time_taps(State& state, std::uint32_t id, Edge edge, const GateOutput& gate) {
  constexpr float kNegligible = 5e-3F;  // Of the swing: such a pole only delays the signal.
  const Graph& graph = state.graph;
  const Graph::Node& node = graph.nodes[id];
  const WaveformTable& waveform = graph.waveforms[node.waveform[edge]];
  const auto derate = static_cast<float>(graph.derates.net);
  const float swing_ns = std::min(kLongestNs, gate.swing_ns);
  std::optional<WaveformTable::AtSinks> sinks;
  for (std::uint32_t tap = node.first_tap; tap < graph.nodes[id + 1].first_tap; ++tap) {
    const float elmore = state.wires_ns[tap][edge];
    WaveformTable::AtSinks::Sink sink{elmore, swing_ns};
    if (node.may_buffer) {
      const auto [delay, added] = state.wires_ns[tap];
      sink = {delay, std::sqrt(swing_ns * swing_ns + added * added)};
    } else if (node.drive == Graph::Drive::kPort) {
      sink = {std::numbers::ln2_v<float> * elmore, swing_ns + elmore * waveform.step_swing_ns()};
    } else if (gate.shape && elmore > kNegligible * swing_ns) {
      if (!sinks) sinks = waveform.at_sinks(*gate.shape);
      sink = sinks->at(swing_ns, state.loads[id].far_ns[edge], elmore);
    }
    state.signals[tap].delay_ns[edge] = sink.delay_ns * derate;
    state.signals[tap].swing_ns[edge] = sink.swing_ns;
  }
}

}  // namespace

void time_stage(State& state, std::uint32_t id) {
  const Graph& graph = state.graph;
  const Graph::Node& node = graph.nodes[id];
  const Graph::Node& next = graph.nodes[id + 1];
  const DelayTables& tables = graph.models.tables;
  const route::PiLoad& load = state.loads[id];
  std::fill_n(state.arrivals_ns.begin() + node.first_slot, next.first_slot - node.first_slot,
              ByEdge<float>{kNever, kNever});
  ByEdge<GateOutput> slowest = {};
  ByEdge<LoadPlace> places;
  for (std::uint32_t index = node.first_input; index < next.first_input; ++index) {
    const Graph::Input& input = graph.inputs[index];
    const State::Signal& signal = state.signals[input.tap];
    const float derate =
        graph.tap_pins[node.first_tap].is_port() ? 1 : static_cast<float>(graph.derates.cell);
    std::array<float, 4>& delays = state.delays_ns[index];
    for (const Transition& step : graph.models.arcs[input.model].transitions()) {
      LoadPlace& place = places[step.out];
      const float total = load.total_pf[step.out];
      if (place.axis != step.columns)
        place = {step.columns, tables.column(step, total),
                 tables.column(step, total + LoadPlace::kProbePf)};
      const GateOutput output = drive_load(tables, step, signal.swing_ns[step.in], place, load,
                                           graph.waveforms[node.waveform[step.out]]);
      delays[2 * step.in + step.out] =
          signal.delay_ns[step.in] + derate * std::min(kLongestNs, output.delay_ns);
      if (output.swing_ns > slowest[step.out].swing_ns) slowest[step.out] = output;
    }
    for (const Graph::Link link : graph.links_of(index)) {
      const ByEdge<float> before = state.arrivals_ns[link.from];
      for (const Edge out : kEdges) {
        float& after = state.arrivals_ns[link.to][out];
        for (const Edge in : kEdges)
          after =
              std::max(after, link.passes(in, out) ? before[in] + delays[2 * in + out] : kNever);
      }
    }
  }
  for (const Edge edge : kEdges) time_taps(state, id, edge, slowest[edge]);
}

}  // namespace wireloom::timing
