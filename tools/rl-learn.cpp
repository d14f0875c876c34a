#include <filesystem>

#include "cluster_flags.h"
#include "device_flag.h"
#include "ranks.h"
#include "rl_flags.h"
#include "wireloom/rl/collector.h"
#include "wireloom/rl/learner.h"

namespace {

using namespace wireloom;

struct EndingName {
  const char* in_report;
  const char* cause;
};
constexpr auto kEndings = std::to_array<EndingName>({{"iterations", "--num-iterations"},
                                                     {"time limit", "--time-limit"},
                                                     {"target cost", "--target-cost"},
                                                     {"patience", "--patience"},
                                                     {"pause", "a pause"},
                                                     {"interrupt", "an interrupt"}});

// A policy file, or a folder that holds one.
rl::Snapshot read_pretrained(std::string path, Monitor& monitor) {
  if (std::filesystem::is_directory(path)) {
    if (!std::filesystem::exists(path + "/policy.bin")) {
      throw UsageError(
          path +
          " holds no policy.bin; name a run's ROOT/SEED (TensorFlow's checkpoints cannot be read)");
    }
    path += "/policy.bin";
  }
  return rl::read_snapshot(InputFile(path, monitor));
}

// The defaults follow from the policy, and the rules from a pretrained one.
void settle(const std::vector<rl::NamedValue>& given, std::size_t netlists,
            rl::LearnOptions& options) {
  rl::TrainSettings& settings = options.settings;
  settings.rules = options.pretrained ? options.pretrained->rules : rl::Rules{};
  rl::assign(rl::settings_of(options.settings, options.limits), given);
  settings = rl::default_settings(settings.rules);
  settings.episodes *= static_cast<int>(netlists);
  if (options.pretrained) settings.rules = options.pretrained->rules;
  rl::assign(rl::settings_of(options.settings, options.limits), given);
  rl::Limits& limits = options.limits;
  if (!limits.iterations && !limits.time_limit_s && !limits.patience) {
    limits.iterations = rl::kUsualIterations;
  }
}

std::vector<rl::Task> load_tasks(const tools::RunFlags& run,
                                 const std::vector<std::string>& order_files, Monitor& monitor) {
  if (!order_files.empty() && order_files.size() != run.netlists.size()) {
    throw UsageError("give --node-order-file for each netlist or for none");
  }
  std::vector<rl::Task> tasks = run.load(monitor);
  std::size_t most_macros = 0;
  for (std::size_t i = 0; i < tasks.size(); ++i) {
    most_macros = std::max(most_macros, rl::movable_macros(tasks[i].design).size());
    if (order_files.empty()) continue;
    tasks[i].order = rl::read_node_order(InputFile(order_files[i], monitor), tasks[i].design);
  }
  run.check_sequence_length(most_macros);
  return tasks;
}

// The run is then the one that this --subdivision would give.
void subdivide_if_tight(std::vector<rl::NamedValue> given, std::span<const rl::Task> tasks,
                        rl::LearnOptions& options, Monitor& monitor) {
  if (std::ranges::count(given, "subdivision", &rl::NamedValue::name) > 0) return;
  int& subdivision = options.settings.rules.subdivision;
  const int usual = subdivision;
  for (const rl::Task& task : tasks) {
    subdivision = rl::workable_subdivision(task, options.settings, options.seed);
  }
  rl::note_subdivision(usual, subdivision, monitor);
  given.push_back({"subdivision", std::to_string(subdivision)});
  settle(given, tasks.size(), options);
}

void report(const rl::LearnResult& result, std::span<const rl::Task> tasks, cli::Command& command) {
  const rl::Snapshot& policy = result.run.policy;
  const auto episodes = static_cast<double>(result.iterations * policy.episodes);
  const EndingName ending = kEndings[static_cast<std::size_t>(result.ending)];
  Json drops = Json::object();
  for (std::size_t cause = 0; cause < result.drops.size(); ++cause) {
    drops.set(rl::kDropNames[cause], result.drops[cause]);
    if (result.drops[cause] == 0) continue;
    command.monitor().note(fmt::format("dropped as {}: {}", rl::kDropNames[cause],
                                       counted(result.drops[cause], "episode")));
  }
  command.monitor().note(fmt::format("{} and {} in {:.1f} s; stopped at iteration {} by {}",
                                     counted(result.iterations, "iteration"),
                                     counted(result.iterations * policy.episodes, "episode"),
                                     result.seconds, policy.model_id, ending.cause));
  Json bests = Json::array();
  for (std::size_t task = 0; task < tasks.size(); ++task) {
    const rl::Standing& standing = result.run.standings[task];
    Json best = Json::object();
    if (standing.best) {
      best = tools::figures_of(*standing.best, policy.rules.weights);
      best.set("train_step", standing.best_step).set("episodes", standing.best_episodes);
    }
    bests.push(best.set("netlist", tasks[task].name));
    command.monitor().note(fmt::format("{}: {}", printable(tasks[task].name),
                                       standing.best
                                           ? tools::describe(*standing.best, policy.rules.weights)
                                           : "no placement yet"));
  }
  const bool is_cut_short = result.ending == rl::Ending::kTime && command.given("--num-iterations");
  command.figures() = Json::object({{"iterations", policy.model_id},
                                    {"train_step", policy.train_step},
                                    {"episodes", policy.model_id * policy.episodes},
                                    {"episodes_per_second", episodes / result.seconds},
                                    {"wait_share", result.wait_s / result.seconds},
                                    {"ending", ending.in_report},
                                    {"finished", policy.last && !is_cut_short},
                                    {"policy_hash", policy.hash},
                                    {"dropped", drops},
                                    {"best", bests}});
  const auto placed = [](const rl::Standing& standing) { return standing.best.has_value(); };
  if (policy.last && !std::ranges::all_of(result.run.standings, placed)) {
    throw CheckFailure("training has ended with no placement: every episode met a dead end");
  }
}

// Null on the ranks that take their episodes from the first.
std::unique_ptr<rl::LearnerLink> make_link(const tools::ClusterFlags& cluster,
                                           const std::vector<std::string>& episode_files,
                                           std::span<const rl::Task> tasks,
                                           rl::LearnOptions& options) {
  const bool leads = options.ranks->rank() == 0;
  if (cluster.given()) {
    if (!episode_files.empty()) throw UsageError("give either --episodes or servers");
    const rl::RunPaths paths(options.root, options.seed);
    return leads ? rl::cluster::learner_link(cluster.options(), paths.folder) : nullptr;
  }
  if (episode_files.empty()) return rl::thread_link(tasks, options.threads);
  options.limits.pause_after = 1;
  return leads ? rl::file_link(episode_files) : nullptr;
}

}  // namespace

int main(int argc, char** argv) {
  tools::RunFlags run;
  tools::SettingFlags setting_flags;
  tools::ClusterFlags cluster;
  rl::LearnOptions options;
  const std::vector<rl::Setting> settings = rl::settings_of(options.settings, options.limits);
  std::vector<rl::NamedValue> given;
  std::vector<std::string> episode_files;
  std::vector<std::string> order_files;
  std::optional<std::string> pretrained;
  device::Kind device_kind = device::Kind::kCpu;
  std::optional<std::string> output;
  bool use_gpu = false;

  cli::Command command("rl-learn", "Train a policy that places hard macros",
                       "rl-learn --netlist-file netlist.pb.txt --init-placement initial.plc "
                       "--root-dir run --time-limit 60");
  run.add_flags(command);
  command.custom("--preset ariane|toy", "the settings of Circuit Training's published runs",
                 [&given](std::string_view name) { given = rl::preset(name); });
  command.option("--init-policy,--policy-checkpoint-dir,--policy-saved-model-dir PATH", pretrained,
                 "fine-tune this policy file, or the one in this folder");
  command.option("-o,--output FILE", output, "a copy of the policy, once training has ended");
  command.option("--episodes FILE", episode_files, "learn one iteration from rl-collect's output");
  command.option("--node-order-file FILE", order_files, "the macros' names, for each netlist");
  command.time_limit(options.limits.time_limit_s);
  setting_flags.add_flags(command, settings);
  cluster.add_flags(command, tools::ClusterFlags::Job::kLearner);
  tools::add_device_flag(command, device_kind);
  command.flag("--use-gpu,!--nouse-gpu", use_gpu, "the same as --device cuda");
  tools::add_ranks(command, options.ranks, options.threads);
  command.report();

  return command.run(argc, argv, [&] {
    Monitor& monitor = command.monitor();
    const bool leads = options.ranks->rank() == 0;
    if (!run.root) throw UsageError("--root-dir is required");
    tools::refuse_shared_stdin(*options.ranks, std::ranges::count(run.netlists, "-") > 0);
    options.root = *run.root;
    options.seed = run.seed;
    std::ranges::move(setting_flags.values(command), std::back_inserter(given));
    if (pretrained) options.pretrained = read_pretrained(*pretrained, monitor);
    settle(given, run.netlists.size(), options);
    if (options.settings.rules.policy == rl::PolicyKind::kSmall &&
        command.given("--std-cell-placer-mode")) {
      monitor.note("--std-cell-placer-mode serves only --policy ct; this policy anneals clusters");
    }
    const std::unique_ptr<device::Device> device =
        device::open(use_gpu && !command.given("--device") ? device::Kind::kCuda : device_kind);
    options.device = device.get();

    const std::vector<rl::Task> tasks = load_tasks(run, order_files, monitor);
    subdivide_if_tight(given, tasks, options, monitor);

    const std::unique_ptr<rl::LearnerLink> link = make_link(cluster, episode_files, tasks, options);
    options.write_best = [&](OutputFile out, std::size_t task, const rl::Standing& standing) {
      tools::write_placement(std::move(out), tasks[task], *standing.best, standing.best_step);
    };
    std::optional<OutputFile> out;
    if (output && leads) out.emplace(*output, FileKind::kPolicy);
    options.seconds_spent = command.seconds();
    command.catch_interrupts();
    const rl::LearnResult result = rl::learn(tasks, options, link.get(), monitor);
    if (out && result.run.policy.last) {
      out->write(rl::encode(result.run.policy));
      out->commit();
    }
    report(result, tasks, command);
  });
}
