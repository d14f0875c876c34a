#include "device_flag.h"
#include "wireloom/base/outputs.h"
#include "wireloom/tabular/files/log_reader.h"
#include "wireloom/tabular/files/q_table.h"
#include "wireloom/tabular/plots.h"
#include "wireloom/tabular/settling.h"

namespace {

using namespace wireloom;
using namespace wireloom::tabular;

enum class Preset : std::uint8_t { kDefault, kSwiftRl };

class Tool {
 public:
  Tool() {
    command_.option("LOG", inputs_, "logged transitions: CSV, TSV or SwiftRL's format");
    command_.output(output_, "the Q-table, or the times if --cores is a list");
    add_rule_flags();
    add_schedule_flags();
    add_platform_flags();
    command_.option("--timing-out FILE", timing_, "write each phase's time as a table");
    command_.option("--plot FILE", plot_, "draw the times against the list of --cores, as SVG");
    command_.option("--roofline-out FILE", roofline_,
                    "place the workload on this CPU's roofline, as SVG");
    command_.flag("--verify", verify_,
                  "learn again the plainest way, and fail if the table differs");
    command_.threads(platform_.threads);
    command_.report();
  }

  int run(int argc, char** argv) {
    return command_.run(argc, argv, [&] {
      settle_flags();
      OutputFile& out = outputs_.open(output_);
      const Extras extras{outputs_.open_side_file(timing_), outputs_.open_side_file(plot_),
                          outputs_.open_side_file(roofline_)};
      const std::unique_ptr<device::Device> gpu = device::open(device_);
      platform_.device = gpu.get();

      Monitor& monitor = command_.monitor();
      LogReader reader(log_options_, monitor);
      for (const std::string& input : inputs_) reader.add(InputFile(input, monitor));
      const Log log = std::move(reader).finish();
      const Pairs pairs = find_pairs(log, unseen_);
      const Coverage coverage = measure_coverage(log, pairs);
      command_.catch_interrupts();
      coverage.report(monitor);
      if (options_.algorithm == Algorithm::kCertaintyEquivalence) {
        const std::vector<double> q =
            solve_logged_model(log, pairs, options_.gamma, platform_.threads, monitor);
        write_q_table(out, log, pairs, q, options_, !monitor.stop_requested());
      } else {
        train(log, pairs, out, extras);
      }
      command_.figures().set("coverage", coverage.json()).set("agents", log.agents.size());
      outputs_.commit(monitor);
      if (!unsettled_) return;
      throw CheckFailure(
          fmt::format("the values are still {:.0f}% short; raise --episodes, or use --algorithm "
                      "certainty-equivalence",
                      100 * *unsettled_));
    });
  }

 private:
  struct Extras {
    OutputFile* timing;
    OutputFile* plot;
    OutputFile* roofline;
  };

  void add_rule_flags() {
    command_.choice<Algorithm>("--algorithm", algorithm_,
                               {{"q-learning", Algorithm::kQLearning},
                                {"q", Algorithm::kQLearning},
                                {"sarsa", Algorithm::kSarsa},
                                {"certainty-equivalence", Algorithm::kCertaintyEquivalence}},
                               "the last solves the logged model directly (default: that, or "
                               "q-learning if one of its flags is given)");
    command_.choice<Sampling>(
        "--sampling", options_.sampling,
        {{"seq", Sampling::kSequential}, {"str", Sampling::kStrided}, {"ran", Sampling::kRandom}},
        "the order of the rows: sequential, strided or random");
    command_.choice<Number>("--number", options_.number,
                            {{"fp32", Number::kFp32}, {"int32", Number::kInt32}},
                            "floating or fixed point");
    command_.choice<Unseen>("--unseen", unseen_, {{"mask", Unseen::kMask}, {"zero", Unseen::kZero}},
                            "actions never logged in a state: left out, or worth 0");
    command_.option("--actions N", log_options_.actions, "the actions are 0 to N-1, logged or not",
                    {1, 1e6});
    command_.option("--alpha A", options_.alpha, "learning rate", {1e-9, 1});
    command_.option("--gamma G", options_.gamma, "discount", {0, 1});
    command_.option("--epsilon E", options_.epsilon, "SARSA's chance of a random action", {0, 1});
    command_.option("--stride N", options_.stride, "the step of strided sampling", {1});
    command_.option("--fixed-point-scale F", options_.scale, "fixed point's units in 1", {1, 1e9});
    command_.option("--seed N", options_.seed, "seed of the random numbers", {0, UINT32_MAX});
  }

  void add_schedule_flags() {
    command_.choice<Preset>("--preset", preset_,
                            {{"default", Preset::kDefault}, {"swiftrl", Preset::kSwiftRl}},
                            "swiftrl: 2000 cores, 2000 episodes, tau 50, mean, zero");
    command_.custom(
        "--cores N[,N...]", "chunks that learn apart between merges (up to 256)",
        [this](auto text) { cores_ = cli::parse_list<std::uint32_t>(text, 0, {1}); },
        [this] { return cores_.empty() ? Json() : Json(cores_); });
    command_.option("--episodes N", episodes_, "passes over the log (100 to 5000, by its size)",
                    {1, 1e9});
    command_.option("--tau N", options_.tau, "episodes between merges", {1});
    command_.choice<Merge>("--merge", options_.merge,
                           {{"visits", Merge::kVisits}, {"mean", Merge::kMean}},
                           "weigh the cores by their rows of each pair, or equally");
    command_.flag("--multi-agent", log_options_.multi_agent,
                  "a table for each agent in the agent column, or for each file");
    command_.option("--agents N", log_options_.equal_agents,
                    "a table for each of N equal parts of the log", {1});
  }

  void add_platform_flags() {
    command_.choice<BackendKind>("--backend", platform_.backend,
                                 {{"cpu", BackendKind::kCpu},
                                  {"upmem-model", BackendKind::kUpmemModel},
                                  {"upmem", BackendKind::kUpmem}},
                                 "threads, a model of UPMEM's machine, or the machine");
    command_.choice<upmem::Profile>(
        "--profile", platform_.profile,
        {{"swiftrl", upmem::Profile::kSwiftRl}, {"tuned", upmem::Profile::kTuned}},
        "whose program the model charges for");
    command_.option("--dpus N", platform_.machine.dpus, "DPUs in the machine", {1});
    command_.option("--tasklets N", platform_.tasklets,
                    "cores on each DPU; 0 for as few as will do", {0, 24});
    command_.flag("--estimate", estimate_,
                  "give the swiftrl profile's times at once, and no Q-table");
    tools::add_device_flag(command_, device_);
  }

  void refuse(std::initializer_list<const char*> flags, std::string_view reason) const {
    for (const char* flag : flags) {
      if (command_.given(flag)) throw UsageError(fmt::format("{} {}", flag, reason));
    }
  }

  [[nodiscard]] bool asks_for_passes() const {
    constexpr auto kFlags = std::to_array(
        {"--sampling", "--number", "--alpha", "--stride", "--fixed-point-scale", "--cores",
         "--episodes", "--tau", "--merge", "--timing-out", "--plot", "--roofline-out", "--verify"});
    return preset_ == Preset::kSwiftRl || platform_.backend != BackendKind::kCpu ||
           device_ != device::Kind::kCpu ||
           std::ranges::any_of(kFlags, [&](const char* flag) { return command_.given(flag); });
  }

  void settle_flags() {
    if (inputs_.empty()) inputs_ = {"-"};
    if (!algorithm_)
      algorithm_ = asks_for_passes() ? Algorithm::kQLearning : Algorithm::kCertaintyEquivalence;
    options_.algorithm = *algorithm_;
    const bool agents = log_options_.multi_agent || log_options_.equal_agents;
    if (preset_ == Preset::kSwiftRl) {
      if (cores_.empty() && !agents) cores_ = {2000};
      if (!episodes_) episodes_ = 2000;
      if (!command_.given("--tau")) options_.tau = 50;
      if (!command_.given("--merge")) options_.merge = Merge::kMean;
      if (!command_.given("--unseen")) unseen_ = Unseen::kZero;
    }
    options_.episodes = episodes_.value_or(0);
    const bool on_cpu = platform_.backend == BackendKind::kCpu;
    const bool on_model = platform_.backend == BackendKind::kUpmemModel;
    if (options_.algorithm == Algorithm::kCertaintyEquivalence) {
      refuse({"--timing-out", "--plot", "--roofline-out", "--verify", "--estimate"},
             "is for q-learning and sarsa");
      if (!on_cpu || device_ != device::Kind::kCpu) {
        throw UsageError(
            "certainty equivalence runs on the CPU alone; drop --backend and --device");
      }
    }
    if (agents) refuse({"--cores"}, "does not go with several agents: each is a core of its own");
    if (on_cpu) refuse({"--dpus", "--tasklets"}, "needs --backend upmem-model or upmem");
    if (!on_model) refuse({"--profile", "--estimate"}, "needs --backend upmem-model");
    if (!on_cpu && device_ != device::Kind::kCpu) throw UsageError("--device needs --backend cpu");
    if (platform_.profile == upmem::Profile::kTuned)
      refuse({"--estimate"}, "is for --profile swiftrl");
    if (estimate_) refuse({"--verify"}, "needs a table, which --estimate does not make");
    if (cores_.size() < 2) refuse({"--plot"}, "needs a list of --cores, as in 125,250,500");
  }

  void train(const Log& log, const Pairs& pairs, OutputFile& out, const Extras& extras) {
    Monitor& monitor = command_.monitor();
    const auto prepare = [&](std::uint32_t cores, Monitor& listener) {
      options_.cores = cores;
      return make_problem(log, pairs, options_, platform_.threads, listener);
    };
    for (std::size_t i = 1; i < cores_.size(); ++i) {
      check_fit(prepare(cores_[i], Monitor::silent()), platform_);
    }
    std::vector<Run> runs;
    Json figures = Json::array();
    for (const std::uint32_t cores : cores_.empty() ? std::vector{0U} : cores_) {
      const Problem problem = prepare(cores, runs.empty() ? monitor : Monitor::silent());
      if (!command_.given("--threads") && !deserves_threads(problem)) platform_.threads = 1;
      Run run = estimate_ ? estimate(problem, platform_) : learn(problem, platform_, monitor);
      if (monitor.stop_requested() && !runs.empty()) break;
      monitor.note(run.sentence());
      if (verify_) verify(problem, platform_, run, monitor);
      if (!episodes_ && cores_.size() < 2 && !estimate_ && !monitor.stop_requested()) {
        unsettled_ =
            unsettled_share(problem, table_values(run.table, options_), platform_.threads, monitor);
      }
      figures.push(run.json());
      if (extras.roofline != nullptr && runs.empty()) draw_roofline(problem, run, *extras.roofline);
      runs.push_back(std::move(run));
    }
    if (cores_.size() > 1 || estimate_) {
      out.write(timing_table(runs));
    } else {
      write_q_table(out, log, pairs, table_values(runs[0].table, options_), options_,
                    !monitor.stop_requested() && !unsettled_);
    }
    if (extras.timing != nullptr) extras.timing->write(timing_table(runs));
    if (extras.plot != nullptr) extras.plot->write(scaling_plot(runs));
    command_.figures() = cores_.size() > 1 ? Json::object({{"runs", figures}}) : figures.items()[0];
    if (!roofline_figures_.is_null()) command_.figures().set("roofline", roofline_figures_);
  }

  void draw_roofline(const Problem& problem, const Run& run, OutputFile& out) {
    const bool ran_here = platform_.backend == BackendKind::kCpu && platform_.device == nullptr;
    const RooflinePoint point = place_on_roofline(
        problem,
        ran_here ? run : learn(problem, {.threads = platform_.threads}, command_.monitor()));
    const Roofs roofs = measure_roofs(platform_.threads);
    out.write(roofline_plot(roofs, point, platform_.threads));
    roofline_figures_ = Json::object({{"operations_per_byte", point.operations_per_byte},
                                      {"operations_per_s", point.operations_per_s},
                                      {"peak_operations_per_s", roofs.operations_per_s},
                                      {"cache_bytes_per_s", roofs.cache_bytes_per_s},
                                      {"memory_bytes_per_s", roofs.memory_bytes_per_s}});
  }

  cli::Command command_{"pim-qlearn", "Learn a Q-table from logged transitions",
                        "pim-qlearn log.csv -o q.tsv"};
  std::vector<std::string> inputs_;
  std::string output_ = "-";
  std::optional<std::string> timing_;
  std::optional<std::string> plot_;
  std::optional<std::string> roofline_;
  Outputs outputs_;
  std::optional<Algorithm> algorithm_;
  std::optional<double> unsettled_;
  LogOptions log_options_;
  Options options_;
  Unseen unseen_ = Unseen::kMask;
  Preset preset_ = Preset::kDefault;
  std::vector<std::uint32_t> cores_;
  std::optional<std::uint32_t> episodes_;
  Platform platform_;
  device::Kind device_ = device::Kind::kCpu;
  bool estimate_ = false;
  bool verify_ = false;
  Json roofline_figures_;
};

}  // namespace

int main(int argc, char** argv) { return Tool().run(argc, argv); }
