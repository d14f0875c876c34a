// Against a timer that walks every path on its own, on random libraries, netlists and exceptions.

#include <doctest/doctest.h>

#include <numeric>

#include "timing/support.h"

namespace wireloom::timing {
namespace {

struct SlowTable {
  // It rises along both axes, which end well within the range of slews and loads.
  SlowTable(RandomStream& random, double column_unit) {
    for (int i = 0; i < 3; ++i) {
      rows.push_back((i + 1 + random.below(8) / 10.0) * 0.01);
      columns.push_back((i + 1 + random.below(8) / 10.0) * column_unit);
    }
    const double base = random.uniform(0.005, 0.03);
    for (int i = 0; i < 3; ++i) {
      for (int j = 0; j < 3; ++j) values.push_back(base + 0.002 * (i + 2 * j + random.uniform()));
    }
  }

  [[nodiscard]] double at(double row, double column) const {
    const int i = row < rows[1] ? 0 : 1;
    const int j = column < columns[1] ? 0 : 1;
    const double u = (row - rows[i]) / (rows[i + 1] - rows[i]);
    const double v = (column - columns[j]) / (columns[j + 1] - columns[j]);
    return (1 - u) * ((1 - v) * values[3 * i + j] + v * values[3 * i + j + 1]) +
           u * ((1 - v) * values[3 * i + j + 3] + v * values[3 * i + j + 4]);
  }

  [[nodiscard]] std::string text(std::string_view head) const {
    return fmt::format("{} {{ index_1 (\"{}\"); index_2 (\"{}\"); values (\"{}\"); }}\n", head,
                       fmt::join(rows, ","), fmt::join(columns, ","), fmt::join(values, ","));
  }

  std::vector<double> rows;
  std::vector<double> columns;
  std::vector<double> values;
};

struct SlowArc {
  SlowArc(RandomStream& random, int from)
      : pin(from),
        sense(random.below(3)),
        delay{{{random, 0.002}, {random, 0.002}}},
        slew{{{random, 0.002}, {random, 0.002}}} {}

  [[nodiscard]] bool joins(Edge in, Edge out) const {
    return sense == 2 || (in == out) == (sense == 0);
  }

  [[nodiscard]] std::string tables() const {
    return delay[kRise].text("cell_rise (gate)") + delay[kFall].text("cell_fall (gate)") +
           slew[kRise].text("rise_transition (gate)") + slew[kFall].text("fall_transition (gate)");
  }

  int pin;
  int sense;  // Positive, negative or both.
  ByEdge<SlowTable> delay;
  ByEdge<SlowTable> slew;
};

// A net and its driver have one number: first the input ports, then the flip-flops, then the gates.
class SlowDesign {
 public:
  explicit SlowDesign(std::uint64_t seed) : random_(seed) {
    for (int kind = 0; kind < kKinds; ++kind) {
      for (int arc = 0; arc < 2 * pin_count(kind); ++arc) {
        if (arc % 2 == 0 || random_.chance(0.3)) arcs_[kind].emplace_back(random_, arc / 2);
      }
    }
    for (int net = 0; net < kNets; ++net) {
      Driver& driver = drivers_[net];
      driver = {random_.below(2), net < kFirstGate ? 0 : random_.below(kKinds), {}};
      for (int pin = 0; net >= kFirstFlop && pin < pin_count(driver.kind); ++pin)
        driver.inputs.push_back(random_.below(net < kFirstGate ? kNets : net));
    }
    const auto maybe = [&](int first, int end) -> int {
      return random_.chance(0.5) ? first + static_cast<int>(random_.below(end - first)) : -1;
    };
    for (int count = random_.below(8); count > 0; --count) {
      const Rule rule{1 + random_.below(3), maybe(0, kFirstGate),
                      maybe(kFirstGate, kFirstGate + 10), maybe(kFirstGate + 10, kNets),
                      maybe(kFirstFlop, kFirstGate)};
      if (std::max({rule.from, rule.first, rule.second, rule.to}) >= 0) rules_.push_back(rule);
    }
  }

  [[nodiscard]] std::vector<std::string> write(const testing::TempDir& dir) const {
    dir.write("a.lef", lef());
    dir.write("a.lib", liberty());
    dir.write("a.v", verilog());
    dir.write("a.sdc", sdc());
    return {dir.path("a.lef"), dir.path("a.lib"), dir.path("a.v"), dir.path("a.sdc")};
  }

  testing::Slacks slacks() {
    for (int net = 0; net < kNets; ++net) {
      for (const int input : drivers_[net].inputs) loads_[input] += kPinPf;
    }
    for (int net = kFirstFlop; net < kNets; ++net) find_slew(net);
    for (int net = 0; net < kFirstGate; ++net) {
      for (const Edge edge : kEdges)
        walk({net}, edge, net < kFirstFlop ? kPortNs : launch_.delay[edge].at(0, loads_[net]));
    }
    return slacks_;
  }

 private:
  static constexpr int kKinds = 6;
  static constexpr int kFirstFlop = 3;
  static constexpr int kFirstGate = 10;
  static constexpr int kFirstOutput = 32;
  static constexpr int kNets = 35;
  static constexpr double kPinPf = 0.002;
  static constexpr double kPortNs = 0.05;
  static constexpr double kMaxDelayNs = 0.17;

  struct Driver {
    std::uint32_t clock;
    std::uint32_t kind;
    std::vector<int> inputs;
  };

  // Its points are nets, or -1 for any.
  struct Rule {
    std::uint32_t kind;  // Two cycles, a maximum delay or a false path; the greatest wins.
    int from, first, second, to;
  };

  static int pin_count(int kind) { return 1 + kind % 3; }

  [[nodiscard]] static std::string lef() {
    const auto macro = [](std::string_view name, const std::vector<std::string>& inputs) {
      std::string text = fmt::format("MACRO {} CLASS CORE ; SIZE 1 BY 2 ; SITE core ;\n", name);
      for (const std::string& pin : inputs)
        text += fmt::format("PIN {0} DIRECTION INPUT ; END {0}\n", pin);
      return text + fmt::format("PIN Z DIRECTION OUTPUT ; END Z\nEND {}\n", name);
    };
    std::string text = "SITE core CLASS CORE ; SIZE 1 BY 2 ; END core\n" + macro("F", {"A0", "CK"});
    for (int kind = 0; kind < kKinds; ++kind)
      text += macro(fmt::format("G{}", kind), {"A0", "A1", "A2"});
    return text + "END LIBRARY\n";
  }

  [[nodiscard]] std::string liberty() const {
    constexpr std::array<const char*, 3> kSenses = {"positive", "negative", "non"};
    const std::string input = fmt::format("direction : input; capacitance : {};", kPinPf);
    std::string text = fmt::format(
        R"(library (a) {{ time_unit : "1ns"; capacitive_load_unit (1, pf);
        lu_table_template (gate) {{
          variable_1 : input_net_transition; variable_2 : total_output_net_capacitance; }}
        lu_table_template (check) {{
          variable_1 : related_pin_transition; variable_2 : constrained_pin_transition; }}
        cell (F) {{ pin (CK) {{ {0} }}
          pin (A0) {{ {0} timing () {{ related_pin : CK; timing_type : setup_rising; {1} {2} }} }}
          pin (Z) {{ direction : output;
            timing () {{ related_pin : CK; timing_type : rising_edge; {3} }} }} }})",
        input, setup_[kRise].text("rise_constraint (check)"),
        setup_[kFall].text("fall_constraint (check)"), launch_.tables());
    for (int kind = 0; kind < kKinds; ++kind) {
      text += fmt::format(
          "cell (G{}) {{ pin (A0, A1, A2) {{ {} }} pin (Z) {{ direction : output;\n", kind, input);
      for (const SlowArc& arc : arcs_[kind]) {
        text += fmt::format("timing () {{ related_pin : A{}; timing_sense : {}_unate;\n{} }}\n",
                            arc.pin, kSenses[arc.sense], arc.tables());
      }
      text += "} }\n";
    }
    return text + "}\n";
  }

  [[nodiscard]] std::string verilog() const {
    std::string text = "module a (input k0, k1, n0, n1, n2, output n32, n33, n34);\n";
    for (int net = kFirstFlop; net < kNets; ++net) {
      const Driver& driver = drivers_[net];
      text += net < kFirstGate ? fmt::format("F u{} (.CK(k{}), ", net, driver.clock)
                               : fmt::format("G{} u{} (", driver.kind, net);
      for (std::size_t pin = 0; pin < driver.inputs.size(); ++pin)
        text += fmt::format(".A{}(n{}), ", pin, driver.inputs[pin]);
      text += fmt::format(".Z(n{}));\n", net);
    }
    return text + "endmodule\n";
  }

  [[nodiscard]] std::string sdc() const {
    std::string text;
    for (const int clock : {0, 1}) {
      text += fmt::format("create_clock -name c{0} -period {1}e-3 -waveform {{{2}e-3 0.1}} k{0}\n",
                          clock, period_ps_[clock], rise_ps_[clock]);
    }
    for (const int net : {0, 1, 2, 32, 33, 34}) {
      text += fmt::format("set_{}_delay -clock c{} {} n{}\n", net < kFirstFlop ? "input" : "output",
                          drivers_[net].clock, kPortNs, net);
    }
    for (const Rule& rule : rules_) {
      text += rule.kind == 1   ? "set_multicycle_path 2"
              : rule.kind == 2 ? fmt::format("set_max_delay {}", kMaxDelayNs)
                               : "set_false_path";
      if (rule.from >= 0)
        text += fmt::format(" -from {}{}", rule.from < kFirstFlop ? 'n' : 'u', rule.from);
      for (const int net : {rule.first, rule.second})
        text += net < 0 ? "" : fmt::format(" -through u{}/Z", net);
      text += rule.to < 0 ? "\n" : fmt::format(" -to u{}/A0\n", rule.to);
    }
    return text;
  }

  void find_slew(int net) {
    for (const Edge out : kEdges) {
      double& slew = slews_[net][out];
      if (net < kFirstGate) {
        slew = std::max(0.0, launch_.slew[out].at(0, loads_[net]));
        continue;
      }
      for (const SlowArc& arc : arcs_[drivers_[net].kind]) {
        for (const Edge in : kEdges) {
          const double before = slews_[drivers_[net].inputs[arc.pin]][in];
          if (arc.joins(in, out)) slew = std::max(slew, arc.slew[out].at(before, loads_[net]));
        }
      }
    }
  }

  [[nodiscard]] double closest_edge_ns(int launch, int capture) const {
    int least = period_ps_[capture];
    for (int time = 0; time < std::lcm(period_ps_[0], period_ps_[1]); time += period_ps_[launch]) {
      int later = rise_ps_[capture];
      while (later <= time + rise_ps_[launch]) later += period_ps_[capture];
      least = std::min(least, later - time - rise_ps_[launch]);
    }
    return least / 1e3;
  }

  // `end` is a flip-flop, or the net of an output port.
  void finish(const std::vector<int>& path, int end, double delay_ns) {
    std::uint32_t kind = 0;
    const auto passes = [&](int net) { return net < 0 || std::ranges::count(path, net) > 0; };
    for (const Rule& rule : rules_) {
      if (passes(rule.from) && passes(rule.first) && passes(rule.second) &&
          (rule.to < 0 || rule.to == end))
        kind = std::max(kind, rule.kind);
    }
    if (kind == 3) return;
    const int capture = drivers_[end].clock;
    const double allowed = kind == 2 ? kMaxDelayNs
                                     : closest_edge_ns(drivers_[path[0]].clock, capture) +
                                           kind * period_ps_[capture] / 1e3;
    const std::string name =
        end < kFirstGate ? fmt::format("u{}/A0", end) : fmt::format("n{}", end);
    double& slack = slacks_.try_emplace(name, 1e9).first->second;
    slack = std::min(slack, allowed - delay_ns);
  }

  void walk(const std::vector<int>& path, Edge edge, double delay_ns) {
    const int net = path.back();
    if (net >= kFirstOutput) finish(path, net, delay_ns + kPortNs);
    for (int flop = kFirstFlop; flop < kFirstGate; ++flop) {
      if (drivers_[flop].inputs[0] == net)
        finish(path, flop, delay_ns + setup_[edge].at(0, slews_[net][edge]));
    }
    for (int gate = kFirstGate; gate < kNets; ++gate) {
      std::vector<int> longer = path;
      longer.push_back(gate);
      for (const SlowArc& arc : arcs_[drivers_[gate].kind]) {
        for (const Edge out : kEdges) {
          if (drivers_[gate].inputs[arc.pin] == net && arc.joins(edge, out))
            walk(longer, out, delay_ns + arc.delay[out].at(slews_[net][edge], loads_[gate]));
        }
      }
    }
  }

  RandomStream random_;
  std::array<int, 2> period_ps_ = {400, static_cast<int>(100 * (2 + random_.below(7)))};
  std::array<int, 2> rise_ps_ = {0, static_cast<int>(30 * random_.below(3))};
  SlowArc launch_{random_, 0};
  ByEdge<SlowTable> setup_ = {{{random_, 0.01}, {random_, 0.01}}};
  std::array<std::vector<SlowArc>, kKinds> arcs_;
  std::array<Driver, kNets> drivers_ = {};
  std::vector<Rule> rules_;
  std::array<double, kNets> loads_ = {};
  std::array<ByEdge<double>, kNets> slews_ = {};
  testing::Slacks slacks_;
};

TEST_CASE("the timer agrees with a walk along every path") {
  const testing::TempDir dir;
  std::size_t compared = 0;
  for (std::uint64_t seed = 1; seed <= 60; ++seed) {
    CAPTURE(seed);
    SlowDesign design(seed);
    testing::Slacks ours = slacks_without_wires(design.write(dir));
    const testing::Slacks slow = design.slacks();
    CHECK(ours.size() == slow.size());
    for (const auto& entry : slow) {
      CAPTURE(entry.first);
      CHECK(std::abs(ours[entry.first] - entry.second) < 2e-5);
      ++compared;
    }
  }
  CHECK(compared > 400);
}

}  // namespace
}  // namespace wireloom::timing
