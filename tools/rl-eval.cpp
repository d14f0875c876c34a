#include <unistd.h>

#include <ctime>
#include <thread>

#include "cluster_flags.h"
#include "rl_flags.h"

#include "wireloom/place/baselines/coordinate_descent.h"
#include "wireloom/rl/cluster/protocol.h"
#include "wireloom/rl/run_folder.h"

namespace {

using namespace wireloom;

// Nothing while there is no policy yet.
using PolicySource = std::function<std::optional<rl::Snapshot>()>;

// Keeps the best placement of all policies that it is shown.
struct Keeper {
  const rl::Task& task;
  cli::Command& command;
  std::optional<std::string> folder;
  bool polish;
  bool following;
  int threads;

  cost::Weights weights = {};
  rl::Standing placed = {};
  rl::Standing polished = {};

  void offer(const rl::Finished& finished, std::uint64_t train_step) {
    if (!rl::keep_if_best(finished, weights, placed)) return;
    placed.best_step = train_step;
    if (following) {
      command.monitor().note(
          fmt::format("step {}: a new best, {:.4f}", train_step, finished.after.proxy(weights)));
    }
    save("rl_opt_placement", "ppo_opt", placed);
    if (!polish) return;
    Design design = task.design;
    design.placement = rl::placement_of(design, finished.poses);
    place::MacroOptions options;
    options.weights = weights;
    options.seed = 123;
    options.threads = threads;
    const cost::Cost cost = place::coordinate_descent(design, options, command.monitor()).cost;
    const rl::Finished result{rl::poses_of(design.netlist, design.placement), finished.before,
                              cost};
    if (!rl::keep_if_best(result, weights, polished)) return;
    polished.best_step = train_step;
    save("ppo_cd_placement", "ppo_cd", polished);
  }

  void save(std::string_view name, std::string_view kind, const rl::Standing& standing) const {
    if (!folder) return;
    std::array<char, 32> stamp{};
    const std::time_t now = std::time(nullptr);
    std::strftime(stamp.data(), stamp.size(), "%Y%m%d_%H%M%S", std::localtime(&now));
    for (const std::string& path :
         {fmt::format("{}/{}.plc", *folder, name),
          fmt::format("{}/snapshot_{}_placement_timestamp_{}_cost_{:.4f}.plc", *folder, kind,
                      stamp.data(), standing.best->after.proxy(weights))}) {
      write_side_file(command.monitor(), [&] {
        tools::write_placement(OutputFile(path, FileKind::kPlacement), task, *standing.best,
                               standing.best_step);
      });
    }
  }

  void conclude(std::optional<OutputFile> out) const {
    if (!placed.best) {
      throw CheckFailure(command.monitor().stop_requested()
                             ? "stopped before there was a placement"
                             : "no placement: every episode met a dead end; try more --samples, or "
                               "another --grid");
    }
    const rl::Standing& result = polish ? polished : placed;
    if (out) tools::write_placement(std::move(*out), task, *result.best, result.best_step);
    command.figures() = tools::figures_of(*result.best, weights);
    command.figures().set("train_step", result.best_step);
    std::string line = tools::describe(*result.best, weights);
    if (polish) {
      command.figures().set("before_descent", cost::to_json(placed.best->after, weights));
      line += fmt::format(", before descent {:.4f}", placed.best->after.proxy(weights));
    }
    command.monitor().note(line);
  }

  // A learner that vanishes must not take the best placement so far with it.
  void conclude_if_cut_off(std::optional<OutputFile>& out,
                           const std::function<void()>& work) const {
    try {
      work();
    } catch (const SystemError&) {
      if (placed.best) conclude(std::move(out));
      throw;
    }
  }
};

// A learner's policy file, for as long as there is a sign of the learner.
PolicySource file_source(const std::string& path, double wait_limit_s, Monitor& monitor) {
  return [path, &monitor, patience = rl::cluster::Patience(wait_limit_s),
          seen = std::string()]() mutable {
    std::optional<rl::Snapshot> policy;
    if (access(path.c_str(), F_OK) == 0) policy = rl::read_snapshot(InputFile(path));
    if (rl::has_learner(path) || (policy && std::exchange(seen, policy->hash) != policy->hash)) {
      patience.reset();
    } else if (!policy || !policy->last) {
      patience.wait_for("a learner to write " + printable(path), monitor);
    }
    return policy;
  };
}

// Shows `visit` each new policy until the last one.
void follow(const PolicySource& source, const std::string& name, std::optional<double> limit_s,
            cli::Command& command, const std::function<void(const rl::Snapshot&)>& visit) {
  std::string seen;
  bool told = false;
  while (!command.monitor().stop_requested() && (!limit_s || command.seconds() < *limit_s)) {
    const std::optional<rl::Snapshot> policy = source();
    if (!policy && !std::exchange(told, true)) command.monitor().note("waiting for " + name);
    if (policy && policy->last) return visit(*policy);
    if (policy && policy->hash != seen) {
      visit(*policy);
      if (std::exchange(seen, policy->hash).empty()) {
        command.monitor().note(fmt::format("following {} until the run ends", name));
      }
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(200));
  }
  if (seen.empty() && !command.monitor().stop_requested()) {
    throw SystemError("no policy came from " + name);
  }
}

// The learner's own best, if it trains on this design.
void offer_learned(const rl::RunPaths& paths, Keeper& keeper) {
  if (access(paths.checkpoint().c_str(), F_OK) != 0) return;
  const rl::Checkpoint run = rl::read_checkpoint(InputFile(paths.checkpoint()));
  for (std::size_t i = 0; i < run.standings.size(); ++i) {
    const rl::Standing& standing = run.standings[i];
    if (run.policy.stages[i].design_hash == keeper.task.hash && standing.best &&
        rl::poses_suit(keeper.task.design, standing.best->poses)) {
      keeper.offer(*standing.best, standing.best_step);
    }
  }
}

void check_sources(bool baseline, bool file, bool root, bool server) {
  if (baseline == (file || root || server)) {
    throw UsageError("give --root-dir, --policy-file or a server, or else --rule");
  }
  if (file && server) throw UsageError("give either --policy-file or a server");
}

void check_followable(bool baseline, const std::optional<std::string>& file) {
  if (baseline || file == "-") {
    throw UsageError("--follow needs a run's folder, its policy file or a server");
  }
}

// A baseline needs the rules alone.
rl::Snapshot baseline_policy(const rl::Rules& rules) {
  if (rules.policy != rl::PolicyKind::kSmall) throw UsageError("--rule needs --policy small");
  rl::Snapshot policy;
  policy.rules = rules;
  return policy;
}

}  // namespace

int main(int argc, char** argv) {
  tools::RunFlags run;
  tools::SettingFlags setting_flags;
  tools::ClusterFlags cluster;
  rl::TrainSettings settings;
  rl::Limits limits;
  std::vector<rl::Setting> offered = rl::settings_of(settings.rules);
  std::ranges::move(rl::settings_of(settings.finishing), std::back_inserter(offered));
  rl::EvalOptions options;
  std::optional<std::string> policy_file;
  std::optional<std::string> save_folder;
  std::string output = "-";
  bool following = false;
  bool polish = false;

  cli::Command command("rl-eval", "Turn a policy into its best placement",
                       "rl-eval --netlist-file netlist.pb.txt --init-placement initial.plc "
                       "--root-dir run -o placed.plc");
  run.add_flags(command);
  command.option("--policy-file FILE", policy_file, "the policy (default: the one in --root-dir)");
  command.choice<rl::Baseline>("--rule", options.baseline,
                               {{"random", rl::Baseline::kRandom},
                                {"wires", rl::Baseline::kWires},
                                {"anchor", rl::Baseline::kAnchor},
                                {"masks", rl::Baseline::kMasks},
                                {"reward", rl::Baseline::kReward}},
                               "play without a policy");
  command.output(output, "the best placement");
  command.option("--output-placement-save-dir DIR", save_folder, "keep each new best there");
  command.flag("--follow", following, "go on with each new policy until the run ends");
  command.time_limit(limits.time_limit_s);
  command.option("--samples N", options.episodes, "episodes drawn beside the likeliest", {0, 1e6});
  command.option("--passes N", options.passes, "rounds of playing and finishing", {1, 1e6});
  command.flag("--cd-finetune", polish, "polish each new best by coordinate descent");
  cluster.add_flags(command, tools::ClusterFlags::Job::kEvaluator);
  setting_flags.add_flags(command, offered);
  command.threads(options.threads);
  command.report();

  return command.run(argc, argv, [&] {
    Monitor& monitor = command.monitor();
    const std::vector<rl::NamedValue> given = setting_flags.values(command);
    check_sources(options.baseline.has_value(), policy_file.has_value(), run.root.has_value(),
                  cluster.given());
    if (following) check_followable(options.baseline.has_value(), policy_file);
    std::optional<rl::RunPaths> paths;
    if (!policy_file && run.root) policy_file = paths.emplace(*run.root, run.seed).policy();
    std::string source_name = policy_file.value_or("");
    std::optional<OutputFile> out;
    if (!save_folder || command.given("--output")) out.emplace(output, FileKind::kPlacement);
    if (save_folder) make_folder(*save_folder);

    const rl::Task task = run.load_one(monitor);
    run.check_sequence_length(rl::movable_macros(task.design).size());
    PolicySource source = [&] { return rl::read_snapshot(InputFile(*policy_file, monitor)); };
    if (cluster.given()) {
      const rl::cluster::Options servers = cluster.options();
      source = rl::cluster::policy_source(servers, task.hash, monitor);
      source_name = "the policy store " + join(servers.stores);
      following = true;
    } else if (following) {
      source = file_source(*policy_file, cluster.wait_limit_s(), monitor);
    }
    Keeper keeper{task, command, save_folder, polish, following, options.threads};
    const auto visit = [&](const rl::Snapshot& policy) {
      tools::check_rules(policy.rules, given);
      settings = rl::default_settings(policy.rules);
      rl::assign(rl::settings_of(settings, limits), given);
      options.finishing = settings.finishing;
      options.seed = run.seed;
      options.may_subdivide = !command.given("--subdivision");
      options.time_limit_s = limits.time_limit_s.value_or(HUGE_VAL) - command.seconds();
      keeper.weights = policy.rules.weights;
      if (paths) offer_learned(*paths, keeper);
      if (const auto finished = rl::evaluate_policy(task, policy, options, monitor)) {
        keeper.offer(*finished, policy.train_step);
      }
    };
    command.catch_interrupts();
    if (options.baseline) {
      rl::assign(rl::settings_of(settings, limits), given);
      settings = rl::default_settings(settings.rules);
      rl::assign(rl::settings_of(settings, limits), given);
      visit(baseline_policy(settings.rules));
    } else if (following) {
      keeper.conclude_if_cut_off(
          out, [&] { follow(source, source_name, limits.time_limit_s, command, visit); });
    } else {
      visit(*source());
    }
    keeper.conclude(std::move(out));
  });
}
