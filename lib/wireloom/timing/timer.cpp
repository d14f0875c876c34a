#include "wireloom/timing/timer.h"

#include <numbers>
#include <utility>

#include "wireloom/base/threads.h"

namespace wireloom::timing {
namespace {

// Enough work to be worth a thread's waking.
constexpr std::size_t kNodesPerTask = 128;

// A gate's output under its load, for one transition.
struct GateOutput {
  float delay_ns;
  float swing_ns;
  float tail = 0;
  bool is_lumped = true;  // The wire's resistance does not shape it.
};

GateOutput drive_load(const DelayTables& tables, const Transition& step, chip::AxisPlace row,
                      chip::AxisPlace column, const route::PiLoad& load,
                      const WaveformTable& waveform) {
  const float total = load.total_pf[step.out];
  const float far = load.far_pf[step.out];
  const float far_ns = load.far_ns[step.out];
  const GateDelay whole = tables.at(step, row, column);
  // Like OpenSTA, take the load as one capacitor if the gate's resistance is a thousand times the
  // wire's, or if it has next to none.
  constexpr float kLeastKohm = 1e-5F;
  const float kohm = std::abs(whole.kohm);
  if (far_ns <= 1e-3F * std::numbers::ln2_v<float> * kohm * far || kohm < kLeastKohm ||
      far < 1e-3F * (total - far) || far <= 0 || whole.swing_ns <= 0)
    return {whole.delay_ns, whole.swing_ns};
  WaveformTable::AtDriver shape =
      waveform.at_driver(whole.swing_ns, kohm * total, far_ns, far / total);
  GateDelay shielded = tables.at(step, row, tables.column(step, total * shape.load_share));
  // A faster output hides still more of the load.
  constexpr float kSettled = 0.01F;
  for (float swing = whole.swing_ns, rounds = 0;
       rounds < 4 && shielded.swing_ns > 0 && shielded.swing_ns < (1 - kSettled) * swing;
       ++rounds) {
    swing = shielded.swing_ns;
    shape = waveform.at_driver(swing, kohm * total, far_ns, far / total);
    shielded = tables.at(step, row, tables.column(step, total * shape.load_share));
  }
  return {shielded.delay_ns, shielded.swing_ns * shape.swing_ratio, shape.tail, false};
}

}  // namespace

Timer::Timer(const Graph& graph, int threads)
    : graph_(graph), threads_(threads), workers_(std::max(threads, 1)) {
  state_.loads.resize(graph.node_count());
  state_.elmore_ns.resize(graph.tap_ids.size());
  state_.signals.resize(graph.tap_ids.size() + graph.fixed_swings_ns.size());
  state_.delays_ns.resize(graph.inputs.size(), {kNever, kNever, kNever, kNever});
  state_.arrivals_ns.resize(graph.first_seed() + graph.seeds_ns.size());
  state_.verdicts.resize(graph.endpoint_count());
}

// `tree_of` gives a node's wires, or null.
template <typename TreeOf>
void Timer::load_nodes(const TreeOf& tree_of) {
  parallel_chunks(
      graph_.node_count(), kNodesPerTask, threads_,
      [&](std::size_t begin, std::size_t end, int worker) {
        for (std::size_t id = begin; id < end; ++id) {
          const std::uint32_t first = graph_.nodes[id].first_tap;
          const std::uint32_t count = graph_.nodes[id + 1].first_tap - first;
          const std::span pin_pf = std::span(graph_.tap_pf).subspan(first, count);
          const std::span elmore = std::span(state_.elmore_ns).subspan(first, count);
          const route::RcTree* tree = graph_.nodes[id].drive == Graph::Drive::kNoWires
                                          ? nullptr
                                          : tree_of(first, count, workers_[worker].wires);
          route::PiLoad& load = state_.loads[id];
          load = tree != nullptr ? workers_[worker].reducer.reduce(*tree, pin_pf, elmore)
                                 : route::PiLoad{};
          if (tree != nullptr) continue;
          std::ranges::fill(elmore, ByEdge<float>{});
          for (const ByEdge<float> pf : pin_pf)
            load.total_pf = {load.total_pf[kRise] + pf[kRise], load.total_pf[kFall] + pf[kFall]};
        }
      });
}

Summary Timer::run(const Poses& poses) {
  load_nodes([&](std::uint32_t first, std::uint32_t count, route::WireModel::Workspace& work) {
    return &graph_.wires.estimate(std::span(graph_.tap_pins).subspan(first, count), poses, work);
  });
  return propagate();
}

Summary Timer::run(const Poses& poses, const route::Routes& routes) {
  if (graph_.buffers)
    throw UsageError("routes are of the netlist as built, so they cannot be timed as buffered");
  const std::vector<std::uint32_t>& start = graph_.chip.nets.start;
  load_nodes([&](std::uint32_t first, std::uint32_t count, route::WireModel::Workspace& work) {
    const NetId net = std::ranges::upper_bound(start, graph_.tap_ids[first]) - start.begin() - 1;
    return &graph_.wires.extract(routes, net, std::span(graph_.tap_ids).subspan(first, count),
                                 poses, work);
  });
  return propagate();
}

Summary Timer::run_without_wires() {
  load_nodes([](auto&&...) -> const route::RcTree* { return nullptr; });
  return propagate();
}

void Timer::time_taps(std::uint32_t id, Edge edge, float swing_ns, float tail, bool is_lumped) {
  const Graph::Node& node = graph_.nodes[id];
  const WaveformTable& waveform = graph_.waveforms[node.waveform[edge]];
  const auto derate = static_cast<float>(graph_.derates.net);
  for (std::uint32_t tap = node.first_tap; tap < graph_.nodes[id + 1].first_tap; ++tap) {
    const float elmore = state_.elmore_ns[tap][edge];
    float delay = elmore;
    float swing = swing_ns;
    constexpr float kNegligible = 2e-3F;  // Of the swing: such a pole only delays the signal.
    if (node.drive == Graph::Drive::kPort) {
      delay *= std::numbers::ln2_v<float>;
      swing += elmore * waveform.step_swing_ns();
    } else if (!is_lumped && elmore > kNegligible * swing_ns && swing_ns > 0) {
      const WaveformTable::AtSink sink = waveform.at_sink(swing_ns, tail, elmore);
      delay *= sink.delay_ratio;
      swing *= sink.swing_ratio;
    }
    state_.signals[tap].delay_ns[edge] = delay * derate;
    state_.signals[tap].swing_ns[edge] = swing;
  }
}

void Timer::time_node(std::uint32_t id) {
  // Tables that go on without end must not take a time out of the range of floats.
  constexpr float kLongestNs = 1e9F;
  const Graph::Node& node = graph_.nodes[id];
  const Graph::Node& next = graph_.nodes[id + 1];
  const DelayTables& tables = graph_.models.tables;
  const route::PiLoad& load = state_.loads[id];
  ByEdge<float>* const arrivals = state_.arrivals_ns.data() + node.first_slot;
  std::fill_n(arrivals, next.first_slot - node.first_slot, ByEdge<float>{kNever, kNever});
  ByEdge<GateOutput> slowest = {{{0, 0}, {0, 0}}};
  ByEdge<std::uint32_t> known_axis = {kNone, kNone};
  ByEdge<chip::AxisPlace> column;
  for (std::uint32_t index = node.first_input; index < next.first_input; ++index) {
    const Graph::Input& input = graph_.inputs[index];
    const Signal& signal = state_.signals[input.tap];
    const float derate =
        graph_.tap_pins[node.first_tap].is_port() ? 1 : static_cast<float>(graph_.derates.cell);
    std::array<float, 4>& delays = state_.delays_ns[index];
    for (const Transition& step : graph_.models.arcs[input.model].transitions()) {
      if (std::exchange(known_axis[step.out], step.columns) != step.columns)
        column[step.out] = tables.column(step, load.total_pf[step.out]);
      const GateOutput output =
          drive_load(tables, step, tables.row(step, signal.swing_ns[step.in]), column[step.out],
                     load, graph_.waveforms[node.waveform[step.out]]);
      delays[2 * step.in + step.out] =
          signal.delay_ns[step.in] + derate * std::min(kLongestNs, output.delay_ns);
      if (output.swing_ns > slowest[step.out].swing_ns) slowest[step.out] = output;
    }
    for (std::uint32_t link = input.first_link; link < graph_.inputs[index + 1].first_link;
         ++link) {
      const auto [from, to, edges] = graph_.links[link];
      const ByEdge<float> before = state_.arrivals_ns[from];
      for (unsigned pair = 0; pair < 4; ++pair) {
        float& after = arrivals[to][pair % 2];
        after =
            std::max(after, (edges >> pair & 1) != 0 ? before[pair / 2] + delays[pair] : kNever);
      }
    }
  }
  for (const Edge edge : kEdges)
    time_taps(id, edge, std::min(kLongestNs, slowest[edge].swing_ns), slowest[edge].tail,
              slowest[edge].is_lumped);
}

float Timer::required_ns(const Graph::Check& check, Edge edge) const {
  if (check.model == kNone) return check.required_ns[edge];
  for (const Transition& step : graph_.models.arcs[check.model].transitions()) {
    if (step.in != check.clock_pin_edge || step.out != edge) continue;
    const float setup =
        graph_.models.tables
            .at(step, check.clock_swing_ns, state_.signals[check.tap].swing_ns[edge])
            .delay_ns;
    return check.required_ns[edge] - static_cast<float>(graph_.derates.check) * setup;
  }
  return -kNever;
}

void Timer::judge(std::uint32_t endpoint) {
  Verdict worst;
  for (std::uint32_t id = graph_.endpoints[endpoint].first_check;
       id < graph_.endpoints[endpoint + 1].first_check; ++id) {
    const Graph::Check& check = graph_.checks[id];
    for (const Edge edge : kEdges) {
      const float arrival = arrival_ns(check, edge);
      const float margin = required_ns(check, edge) - arrival;
      if (!std::isfinite(margin)) continue;
      float slack = margin;
      if (check.window != kNone) {
        const float early = graph_.windows[check.window].opens_ns - arrival;
        slack = early >= 0 ? early : std::min(margin, 0.0F);
      }
      if (std::pair(slack, margin) < std::pair(worst.slack_ns, worst.margin_ns))
        worst = {slack, margin, id, edge};
    }
  }
  state_.verdicts[endpoint] = worst;
}

// Hands the data that comes while a latch is open to the next sweep. True if that changes anything.
bool Timer::borrow() {
  constexpr float kSettledNs = 1e-5F;
  bool changed = false;
  const auto raise = [&](float& value, float to) {
    changed |= to > value + kSettledNs;
    value = std::max(value, to);
  };
  for (const auto& [tap, copy] : graph_.latch_taps) {
    for (const Edge edge : kEdges)
      raise(state_.signals[copy].swing_ns[edge], state_.signals[tap].swing_ns[edge]);
  }
  if (graph_.windows.empty()) return changed;
  for (const Graph::Check& check : graph_.checks) {
    if (check.window == kNone || graph_.windows[check.window].seed == kNone) continue;
    const Graph::Window& window = graph_.windows[check.window];
    for (const Edge edge : kEdges) {
      const float arrival = arrival_ns(check, edge);
      if (arrival > window.opens_ns && std::isfinite(check.required_ns[edge]))
        raise(state_.arrivals_ns[window.seed][edge],
              std::min(arrival, required_ns(check, edge)) + window.shift_ns);
    }
  }
  return changed;
}

Summary Timer::propagate() {
  // A loop of latches that gains a little each time round would take for ever to reach its limit.
  constexpr int kMostSweeps = 200;
  std::ranges::copy(graph_.seeds_ns, state_.arrivals_ns.begin() + graph_.first_seed());
  for (std::size_t fixed = 0; fixed < graph_.fixed_swings_ns.size(); ++fixed)
    state_.signals[graph_.tap_ids.size() + fixed].swing_ns = graph_.fixed_swings_ns[fixed];
  state_.sweeps = 0;
  do {
    for (std::size_t level = 0; level + 1 < graph_.level_start.size(); ++level) {
      const std::uint32_t first = graph_.level_start[level];
      parallel_chunks(graph_.level_start[level + 1] - first, kNodesPerTask, threads_,
                      [&](std::size_t begin, std::size_t end, int) {
                        for (std::size_t id = begin; id < end; ++id) time_node(first + id);
                      });
    }
  } while (++state_.sweeps < kMostSweeps && borrow());
  parallel_chunks(graph_.endpoint_count(), 4 * kNodesPerTask, threads_,
                  [&](std::size_t begin, std::size_t end, int) {
                    for (std::size_t endpoint = begin; endpoint < end; ++endpoint) judge(endpoint);
                  });
  return summary();
}

Summary Timer::summary() const {
  Summary all;
  for (const Verdict& verdict : state_.verdicts) {
    if (verdict.check == kNone) continue;
    all.wns_ns =
        all.endpoints++ == 0 ? verdict.slack_ns : std::min<double>(all.wns_ns, verdict.slack_ns);
    all.tns_ns += std::min(verdict.slack_ns, 0.0F);
    all.failing += verdict.slack_ns < 0 ? 1 : 0;
  }
  return all;
}

}  // namespace wireloom::timing
