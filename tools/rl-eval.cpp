#include "cluster_flags.h"
#include "rl_flags.h"
#include "wireloom/rl/jobs/placing.h"

int main(int argc, char** argv) {
  using namespace wireloom;
  tools::RunFlags run;
  tools::SettingFlags setting_flags;
  tools::ClusterFlags cluster;
  rl::TrainSettings settings;
  std::vector<rl::Setting> offered = rl::settings_of(settings.rules);
  std::ranges::move(rl::settings_of(settings.finishing), std::back_inserter(offered));
  rl::PlacingJob job;
  rl::EvalOptions& options = job.options;
  std::string output = "-";

  cli::Command command("rl-eval", "Turn a policy into its best placement",
                       "rl-eval --netlist-file netlist.pb.txt --init-placement initial.plc "
                       "--root-dir run -o placed.plc");
  run.add_flags(command);
  command.option(
      "--policy-file FILE", job.policy_file,
      "the policy (default: the one in --root-dir, or else the one that comes with Wireloom)");
  command.choice<rl::Baseline>("--rule", options.baseline,
                               {{"random", rl::Baseline::kRandom},
                                {"wires", rl::Baseline::kWires},
                                {"anchor", rl::Baseline::kAnchor},
                                {"masks", rl::Baseline::kMasks},
                                {"reward", rl::Baseline::kReward}},
                               "play without a policy");
  command.output(output, "the best placement");
  command.option("--output-placement-save-dir DIR", job.save_folder, "keep each new best there");
  command.flag("--follow", job.follow, "go on with each new policy until the run ends");
  command.time_limit(job.time_limit_s);
  command.option("--samples N", job.samples,
                 "episodes drawn beside the likeliest (default: 16, or 0 with the shipped policy)",
                 {0, 1e6});
  command.option("--passes N", job.passes,
                 "rounds of playing and finishing (default: 1, or 10 with the shipped policy)",
                 {1, 1e6});
  command.flag("--cd-finetune", job.polish, "polish each new best by coordinate descent");
  cluster.add_flags(command, tools::ClusterFlags::Job::kEvaluator);
  setting_flags.add_flags(command, offered);
  command.threads(options.threads);
  command.report();

  return command.run(argc, argv, [&] {
    Monitor& monitor = command.monitor();
    job.given = setting_flags.values(command, run.presets);
    job.root = run.root;
    if (cluster.given()) job.servers = cluster.options();
    job.wait_limit_s = cluster.wait_limit_s();
    if (!job.save_folder || command.given("--output")) job.output = output;
    options.seed = run.seed;
    const rl::Task task = run.load_one(job.given, monitor);
    run.check_sequence_length(rl::movable_macros(task.design).size());
    job.seconds_spent = command.seconds();
    command.catch_interrupts();
    rl::run_placing(task, job, command.figures(), monitor);
  });
}
