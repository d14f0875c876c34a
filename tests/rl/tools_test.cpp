#include <doctest/doctest.h>
#include <fmt/format.h>

#include <cstdlib>

#include "rl/support.h"
#include "support/devices.h"
#include "support/mpirun.h"
#include "support/rl_toy.h"
#include "support/shell.h"
#include "wireloom/base/json.h"
#include "wireloom/rl/checkpoint.h"

namespace wireloom::testing {
namespace {

TEST_CASE("both policies find the toy's optimum which greedy play misses") {
  const Bench dir;
  const double optimum = rl_toy_optimum();
  const auto cost_of = [&](const std::string& flags) {
    dir.run("rl-eval" + kRlToy + flags + " --samples 0 --threads 1 -o out.plc --report e.json");
    return *dir.figures("e.json")["proxy_cost"].number();
  };
  CHECK(cost_of("--rule reward") > optimum + 1e-2);
  for (const std::string policy : {"small", "ct"}) {
    CAPTURE(policy);
    dir.run(
        fmt::format("rl-learn {0} --root-dir {1} --policy {1} --threads 1 --num-iterations 30 "
                    "--reanchor=false",
                    kRlToy, policy));
    CHECK(cost_of("--root-dir " + policy) == doctest::Approx(optimum));
    CHECK(cost_of("--policy-file " + policy + "/111/policy.bin") <
          optimum + 0.03);  // Blind play is 0.2 above.
  }
}

TEST_CASE("threads and pipes and pauses all give the same policy") {
  for (const std::string& kind : {std::string("--subdivision 2 --flips "), kCt}) {
    CAPTURE(kind);
    const Bench dir;
    const std::string learn = fmt::format("rl-learn{}{}", kBrief, kind);
    dir.run(learn + "--root-dir one --num-iterations 4");
    dir.run(learn + "--root-dir many --num-iterations 4 --threads 3");
    dir.run(learn + "--root-dir longer --num-iterations 3");
    dir.run(learn + "--root-dir longer --num-iterations 4");
    dir.run(
        fmt::format("{0} --root-dir pipe --pause-after 0 && for i in 1 2 3; do "
                    "rl-collect {1} --policy-file pipe/111/policy.bin --threads 2 | "
                    "{0} --root-dir pipe --episodes - || exit; done && "
                    "rl-collect {1} --root-dir pipe --part 2,2 -o b.gz && "
                    "rl-collect {1} --root-dir pipe --part 1,2 -o a && "
                    "{0} --root-dir pipe --episodes b.gz --episodes a",
                    learn + "--num-iterations 4", kDesign));
    CHECK(dir.policy("one").train_step >= 4);
    for (const std::string root : {"many", "longer", "pipe"}) {
      CAPTURE(root);
      CHECK(dir.read(root + "/111/policy.bin") == dir.read("one/111/policy.bin"));
    }
    CHECK(dir.read("pipe/111/best.plc") == dir.read("one/111/best.plc"));
    dir.refuses(learn + "--root-dir pipe --episodes a --episodes b.gz", "not of the present 4");
  }
}

TEST_CASE("learners under MPI give the policy of one") {
  if (skip_without_mpi()) return;
  for (const std::string& kind : {std::string(), kCt}) {
    const Bench dir;
    const std::string learn = fmt::format("rl-learn{}{}--num-iterations 4 ", kBrief, kind);
    dir.run(learn + "--root-dir one");
    dir.run(mpirun(3) + learn + "--root-dir three --pause-after 3");
    dir.run("rl-collect" + kDesign + "--root-dir three -o e");
    dir.run(mpirun(2) + learn + "--root-dir three --episodes e");
    CHECK(dir.read("three/111/policy.bin") == dir.read("one/111/policy.bin"));
  }
}

TEST_CASE("a killed run resumes where it was and keeps its folder to itself") {
  const Bench dir;
  const std::string learn = "rl-learn" + kBrief;
  // Waits until the table has grown, so that the run is under way.
  const std::string start =
      "rows() { cat run/111/metrics.tsv 2>/dev/null | wc -l; }; old=$(rows); " + learn +
      "--root-dir run --num-iterations 1000000 --checkpoint-interval 7 & "
      "while [ $(rows) -lt $((old + 12)) ] && kill -0 $!; do sleep 0.01; done; ";
  dir.refuses(start + learn + "--root-dir run; kill -TERM $!; wait $!", "another learner", 143);
  dir.refuses(start + "kill -KILL $!; wait $!", "resuming after iteration", 137);
  const std::string end = fmt::format("--num-iterations {} ", dir.policy("run").model_id + 9);
  dir.run(learn + end + "--root-dir run && " + learn + end + "--root-dir whole");
  dir.run("cmp run/111/policy.bin whole/111/policy.bin && cmp run/111/best.plc whole/111/best.plc");
  dir.run("cmp <(cut -f 1,2,4-27 run/111/metrics.tsv) <(cut -f 1,2,4-27 whole/111/metrics.tsv)");

  dir.refuses(learn + "--root-dir run --num-epochs 3", "--num-epochs was 2, not 3");
  dir.refuses(learn + "--root-dir run --grid 9,9", "n is another netlist, placement or grid");
  dir.refuses("truncate -s 100 run/111/checkpoint.bin; " + learn + "--root-dir run", "cut short");
}

TEST_CASE("a policy is pretrained then fine-tuned and places a design that it has not seen") {
  const Bench dir;
  dir.run("rl-learn" + kBrief +
          "--netlist-file n2 --init-placement p2 --root-dir both --flips "
          "--num-iterations 4 && plc-cost --check n2 both/111/best-1.plc");
  dir.run(
      "rl-collect --netlist-file n2 --init-placement p2 --root-dir both "
      "--max_sequence_length=7 -o e");
  dir.refuses("rl-collect" + kDesign + "--root-dir both --max_sequence_length=5 -o e", "make it 7");
  const std::string tune =
      "rl-learn" + kRlToy + "--root-dir tuned --policy-checkpoint-dir both/111 --num-iterations 0";
  dir.run(tune);
  CHECK(contains(dir.run(tune).err, "--init-policy only starts a new run"));
  dir.refuses(tune + " --report both/111/policy.bin", "would be lost");
  CHECK(dir.policy("tuned").weights == dir.policy("both").weights);
  CHECK(dir.policy("tuned").rules.flips);
  CHECK(dir.policy("tuned").train_step == 0);

  dir.run(
      "rl-eval --netlist-file n --policy-file tuned/111/policy.bin --grid 12,12 --passes 2 "
      "--cd-finetune -o out.plc --output-placement-save-dir kept --report e.json");
  const Json figures = dir.figures("e.json");
  const Json scored =
      Json::parse(dir.run("plc-cost --check --json n out.plc").out, {"plc-cost", 1});
  CHECK(figures["proxy_cost"] == scored["proxy_cost"]);
  CHECK(*figures["proxy_cost"].number() <= *figures["before_descent"]["proxy_cost"].number());
  CHECK(*figures["before_descent"]["proxy_cost"].number() <
        *figures["before_finishing"]["proxy_cost"].number());
  CHECK(dir.read("kept/ppo_cd_placement.plc") == dir.read("out.plc"));
  CHECK(contains(dir.read("kept/rl_opt_placement.plc"), "Train step : 0"));
}

TEST_CASE("rl-eval follows a run to its end and keeps the best") {
  const Bench dir;
  dir.run("rl-eval" + kDesign +
          "--root-dir run --follow --finish-moves 0 --threads 1 -o out.plc "
          "--report e.json & rl-learn" +
          kBrief +
          "--root-dir run --num-iterations 20 --report l.json "
          "&& wait $!");
  CHECK(*dir.figures("e.json")["proxy_cost"].number() <=
        *dir.figures("l.json")["best"].items()[0]["proxy_cost"].number());
  dir.refuses("rl-eval" + kDesign + "--policy-file - --follow", "--follow needs");
  CHECK(contains(
      dir.run("rl-learn" + kBrief + "--root-dir paused --pause-after 0 && rl-eval" + kDesign +
              "--root-dir paused --follow --time-limit 1 --finish-moves 0 -o out.plc")
          .err,
      "following paused/111/policy.bin until the run ends"));
  dir.refuses("rl-eval" + kDesign + "--root-dir none --follow --time-limit 0.3", "no policy came",
              3);
}

TEST_CASE("Circuit Training's command lines paste in and slips are refused by name") {
  const Bench dir;
  dir.run(
      "rl-learn --netlist_file=n --init_placement=p --root_dir=run --global_seed=333 "
      "--sequence_length=7 --std_cell_placer_mode=fd --logtostderr --use_gpu=False --preset toy "
      "--gin_bindings='train.num_iterations=1' --gin_bindings='train.num_episodes_per_iteration=3' "
      "--policy_noise_weight=0.2 --value_warmup_steps=99 --report l.json && "
      "rl-collect --netlist_file=n --init_placement=p --root_dir=run --global_seed=333 "
      "--task_id=4 --max_sequence_length=7 --netlist_index=0 --std_cell_placer_mode=fd -o e");
  CHECK(dir.figures("l.json")["episodes"].number() == 3);
  // While the critic warms up, the first layers have no gradient.
  const rl::Checkpoint run = rl::read_checkpoint(InputFile(dir.path("run/333/checkpoint.bin")));
  CHECK(std::abs(run.adam.mean[0]) < 1e-20);
  CHECK(std::ranges::max(run.adam.square) > 1e-9);

  const std::string learn = "rl-learn" + kDesign + "--root-dir new ";
  const std::string collect = "rl-collect --policy-file run/333/policy.bin -o e ";
  dir.refuses(learn + "--sequence_length=134", "6 movable hard macros make it 7");
  dir.refuses(learn + "--gin_bindings=train.use_tpu=True", "gin binding 'use_tpu'");
  dir.refuses(learn + "--edge_fc_layers=2", "--edge-fc-layers");
  dir.refuses(learn + "--use_gae", "--use-gae needs --policy ct");
  dir.refuses(learn + "--policy_checkpoint_dir=.", "holds no policy.bin");
  dir.refuses(learn + "--init-policy run/333 --gcn-node-dim 4", "but this network needs");
  dir.refuses(learn + "--episodes n", "n: expected an episode");
  dir.refuses(learn + "--episodes /dev/null", "without 16 of the 16 episodes");
  dir.refuses(collect + "--netlist-file n2 --init-placement p2", "n2 (xxh64:");
  dir.refuses(collect + kDesign + "--std_cell_placer_mode=dreamplace", "was trained with fd");
  dir.refuses(collect + kDesign + "--netlist_index=1", "is the run's netlist 0");
}

TEST_CASE("a tight grid is subdivided and a hopeless one fails") {
  const Bench dir;
  const std::string learn = "rl-learn" + kBrief + "--num-iterations 2 ";
  CHECK(contains(dir.run(learn + "--grid 2,2 --root-dir a").err, "taking --subdivision"));
  dir.run("plc-cost --check n a/111/best.plc");
  dir.run(fmt::format("{}--grid 2,2 --root-dir a --subdivision {}", learn,
                      dir.policy("a").rules.subdivision));
  dir.refuses(learn + "--grid 2,2 --subdivision 1 --root-dir b", "6 macros do not fit", 1);
  dir.refuses(learn + "--grid 7,1 --subdivision 1 --root-dir c", "leaves no room for", 1);
  dir.refuses(learn + "--grid 7,1 --subdivision 1 --root-dir d --num-iterations 0", "no placement",
              1);
}

TEST_CASE("no output replaces a run's checkpoint or policy") {
  const Bench dir;
  const std::string job = kDesign + "--root-dir run ";
  dir.run("rl-learn" + job + "--pause-after 0 && cp -r run old");
  for (const std::string file : {"run/111/checkpoint.bin", "run/111/policy.bin"}) {
    for (const char* tool : {"rl-learn --report ", "rl-collect -o ", "rl-eval -o "}) {
      dir.run(
          fmt::format("{0}{1}{2}; [ $? = 2 ] && cmp {1} old{3}", tool, file, job, file.substr(3)));
    }
  }
}

TEST_CASE("rl-learn learns the same on the device") {
  const Bench dir;
  const std::string learn = "rl-learn" + kBrief + "--num-iterations 2 --adam-epsilon 1e-4 ";
  dir.run(learn + "--root-dir host && " + learn + "--root-dir other --device " +
          test_device_name());
  const std::vector<float> host = dir.policy("host").weights;
  const std::vector<float> other = dir.policy("other").weights;
  for (std::size_t i = 0; i < host.size(); ++i)
    CHECK(other[i] == doctest::Approx(host[i]).epsilon(1e-4));
}

TEST_CASE("TensorBoard reads a run's events") {
  const Bench dir;
  if (shell(dir, "command -v tensorboard").status != 0) {
    skip("tensorboard is not on the PATH");
    return;
  }
  dir.run("rl-learn" + kBrief + "--root-dir run --num-iterations 2");
  const std::string found = dir.run("tensorboard --inspect --logdir run").out;
  for (const char* tag : {"Losses/total_loss", "Metrics/AverageReturn", "placement_image"}) {
    CHECK(contains(found, tag));
  }
}

}  // namespace
}  // namespace wireloom::testing
