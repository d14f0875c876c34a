#include <unistd.h>

#include "cluster_flags.h"
#include "rl_flags.h"

#include "wireloom/rl/collector.h"
#include "wireloom/rl/run_folder.h"

namespace {

using namespace wireloom;

void check_design(const rl::Snapshot& policy, const rl::Task& task, const tools::RunFlags& run,
                  std::optional<std::uint32_t> netlist_index) {
  const std::uint32_t index = policy.find_design(task.hash, task.name);
  if (netlist_index && netlist_index != index) {
    throw UsageError(fmt::format("--netlist-index is {}, but {} is the run's netlist {}",
                                 *netlist_index, printable(task.name), index));
  }
  // In pre-training, Circuit Training gives every collector the longest design's length.
  const auto macros = [](const rl::Stage& stage) { return stage.order.size(); };
  if (std::cmp_not_equal(run.sequence_length.value_or(0), macros(policy.stages[index]) + 1)) {
    run.check_sequence_length(macros(*std::ranges::max_element(policy.stages, {}, macros)));
  }
}

}  // namespace

int main(int argc, char** argv) {
  tools::RunFlags run;
  tools::SettingFlags setting_flags;
  tools::ClusterFlags cluster;
  rl::Rules usual;
  const std::vector<rl::Setting> offered = rl::settings_of(usual);
  std::optional<std::string> policy_file;
  std::optional<std::uint32_t> netlist_index;
  std::string output = "-";
  std::vector<std::uint32_t> part = {1, 1};

  int threads = 1;

  cli::Command command("rl-collect", "Play episodes with a policy, for rl-learn",
                       "rl-collect --netlist-file netlist.pb.txt --init-placement initial.plc "
                       "--policy-file run/111/policy.bin -o episodes.bin");
  run.add_flags(command);
  command.option("--policy-file FILE", policy_file, "the policy (default: the one in --root-dir)");
  command.output(output, "one iteration's episodes");
  command.custom("--part K,N", "play only the K-th of N parts of them", [&part](auto text) {
    part = cli::parse_list<std::uint32_t>(text, 2, {1});
    if (part[0] > part[1]) throw UsageError("K must be from 1 to N");
  });
  command.option("--netlist-index N", netlist_index, "check the netlist's place in the run");

  cluster.add_flags(command, tools::ClusterFlags::Job::kCollector);
  setting_flags.add_flags(command, offered);
  command.threads(threads);
  command.report();

  return command.run(argc, argv, [&] {
    Monitor& monitor = command.monitor();
    std::vector<rl::NamedValue> given = setting_flags.values(command, run.presets);
    std::optional<OutputFile> out;
    std::unique_ptr<rl::CollectorLink> link;
    if (cluster.given()) {
      if (policy_file || command.given("--output") || command.given("--part")) {
        throw UsageError("--policy-file, --output and --part do not go with servers");
      }
      rl::cluster::Options servers = cluster.options();
      servers.task_id = run.task_id;
      link = rl::cluster::collector_link(servers);
    } else {
      if (!policy_file && !run.root) throw UsageError("give --policy-file or --root-dir");
      if (output == "-" && isatty(STDOUT_FILENO) != 0) {
        throw UsageError("episodes are binary; give -o or a pipe");
      }
      const std::string path =
          policy_file ? *policy_file : rl::RunPaths(*run.root, run.seed).policy();
      if (path != "-" && access(path.c_str(), F_OK) != 0) {
        throw UsageError(printable(path) +
                         " is not there; rl-learn --pause-after 0 writes a run's first policy");
      }
      out.emplace(output);
      link = rl::file_link(rl::read_snapshot(InputFile(path, monitor)), part[0] - 1, part[1], *out);
    }
    const rl::Task task = run.load_one(given, monitor);
    const auto inspect = [&](const rl::Snapshot& policy) {
      rl::check_rules(policy.rules, given);
      check_design(policy, task, run, netlist_index);
    };
    command.catch_interrupts();
    const std::uint64_t episodes = rl::collect(task, *link, threads, monitor, inspect);
    if (out && !monitor.stop_requested()) out->commit();
    command.figures().set("episodes", episodes);
    monitor.note(fmt::format("{}played {} in {:.1f} s",
                             run.task_id ? fmt::format("collector {} ", *run.task_id) : "",
                             counted(episodes, "episode"), command.seconds()));
  });
}
