#include "cluster_flags.h"
#include "device_flag.h"
#include "ranks.h"
#include "rl_flags.h"
#include "wireloom/rl/jobs/shipped_policy.h"
#include "wireloom/rl/jobs/training.h"

namespace {

using namespace wireloom;

std::vector<rl::Task> load_tasks(const tools::RunFlags& run, std::vector<rl::NamedValue>& given,
                                 const std::vector<std::string>& order_files, Monitor& monitor) {
  if (!order_files.empty() && order_files.size() != run.sources.netlists.size()) {
    throw UsageError("give --node-order-file for each netlist or for none");
  }
  std::vector<rl::Task> tasks = run.load(given, monitor);
  std::size_t most_macros = 0;
  for (std::size_t i = 0; i < tasks.size(); ++i) {
    most_macros = std::max(most_macros, rl::movable_macros(tasks[i].design).size());
    if (order_files.empty()) continue;
    tasks[i].order = rl::read_node_order(InputFile(order_files[i], monitor), tasks[i].design);
  }
  run.check_sequence_length(most_macros);
  return tasks;
}

}  // namespace

int main(int argc, char** argv) {
  tools::RunFlags run;
  tools::SettingFlags setting_flags;
  tools::ClusterFlags cluster;
  rl::TrainingJob job;
  rl::LearnOptions& options = job.options;
  const std::vector<rl::Setting> settings = rl::settings_of(options.settings, options.limits);
  std::vector<std::string> order_files;
  std::optional<std::string> pretrained;
  device::Kind device_kind = device::Kind::kCpu;
  bool shipped = false;
  bool use_gpu = false;

  cli::Command command("rl-learn", "Train a policy that places hard macros",
                       "rl-learn --netlist-file netlist.pb.txt --init-placement initial.plc "
                       "--root-dir run --time-limit 60");
  run.add_flags(command, "ariane|toy|circuit-training");
  command.option("--init-policy,--policy-checkpoint-dir,--policy-saved-model-dir PATH", pretrained,
                 "fine-tune this policy file, or the one in this folder");
  command.flag("--pretrained", shipped, "fine-tune the policy that comes with Wireloom");
  command.option("-o,--output FILE", job.output, "a copy of the policy, once training has ended");
  command.option("--episodes FILE", job.episode_files,
                 "learn one iteration from rl-collect's output");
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
    if (!run.root) throw UsageError("--root-dir is required");
    tools::refuse_shared_stdin(*options.ranks, std::ranges::count(run.sources.netlists, "-") > 0);
    options.root = *run.root;
    options.seed = run.seed;
    job.given = setting_flags.values(command, run.presets);
    if (pretrained && shipped) throw UsageError("give either --init-policy or --pretrained");
    if (pretrained) options.pretrained = rl::read_pretrained(*pretrained, monitor);
    if (shipped) options.pretrained = rl::shipped_policy();
    if (cluster.given()) job.servers = cluster.options();
    const std::unique_ptr<device::Device> device =
        device::open(use_gpu && !command.given("--device") ? device::Kind::kCuda : device_kind);
    options.device = device.get();

    const std::vector<rl::Task> tasks = load_tasks(run, job.given, order_files, monitor);
    options.seconds_spent = command.seconds();
    command.catch_interrupts();
    rl::run_training(tasks, job, command.figures(), monitor);
  });
}
