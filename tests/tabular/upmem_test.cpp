#include <doctest/doctest.h>

#include "support/shell.h"
#include "tabular/published.h"
#include "tabular/upmem_sdk/stand_in.h"
#include "wireloom/base/error.h"
#include "wireloom/tabular/upmem/model.h"

namespace wireloom::testing {
namespace {

using namespace tabular;
using doctest::Approx;

constexpr Platform kModel{.backend = BackendKind::kUpmemModel};

Platform tuned(std::uint32_t tasklets) {
  return {
      .backend = BackendKind::kUpmemModel, .profile = upmem::Profile::kTuned, .tasklets = tasklets};
}

TEST_CASE("the swiftrl profile is within tolerance of each published figure") {
  for (const Published& row : published_figures()) {
    INFO(row.figure, ": ", row.model);
    CHECK(row.holds());
  }
}

TEST_CASE("the swiftrl profile ranks PIM, CPU and GPU as published") {
  const auto seconds = [](bool taxi, const char* variant) {
    return modelled(taxi, variant).total_s();
  };
  CHECK(seconds(true, "q seq int32") > 27.84);  // The CPU.
  CHECK(seconds(true, "sarsa seq int32") > 39.91);
  CHECK(seconds(true, "q ran int32") < 111.48);
  CHECK(seconds(true, "sarsa ran int32") < 122.01);
  CHECK(seconds(false, "q ran int32") < 16.61);
  CHECK(seconds(false, "sarsa ran int32") < 16.68);
  CHECK(seconds(true, "q seq int32") < 166.52);  // The GPU.
  CHECK(seconds(true, "sarsa seq int32") < 174.41);
  CHECK(seconds(false, "q seq int32") < 32.88);
  CHECK(seconds(false, "sarsa seq int32") < 34.88);
}

TEST_CASE("a counted run takes the time worked out by hand, and the estimate agrees") {
  const Log log = log_from(collected("taxi", 50001));
  const Pairs pairs = find_pairs(log, Unseen::kZero);
  const Problem problem =
      make_problem(log, pairs, {.number = Number::kInt32, .cores = 10, .episodes = 7, .tau = 3}, 1);
  const Run run = learn(problem, kModel);
  CHECK(run.modelled);
  CHECK(run.counts["updates"] == Json(7 * 50001));
  CHECK(run.counts["launches"] == Json(3));
  CHECK(run.phases.kernel_s == Approx(5001.0 * 7 * (11 * 176 + 324) / 425e6).epsilon(1e-9));
  CHECK(run.phases.load_s == Approx(40 * 0.23e-3 + 16 * 50001 / 0.27e9).epsilon(1e-9));
  CHECK(run.phases.sync_s == Approx(4 * (4 * 500 * 6 * 10 / 0.25e9)).epsilon(1e-9));
  CHECK(estimate(problem, kModel).phases.total_s() == run.phases.total_s());
}

TEST_CASE("the tuned profile charges for what one update really does") {
  const Log log = log_from("0 0 1 1\n");
  const Pairs pairs = find_pairs(log, Unseen::kMask);
  const Run run =
      learn(make_problem(log, pairs, {.number = Number::kInt32, .episodes = 1}, 1), tuned(1));
  // Five transfers; the frame; 9500 * 0 / 10000; 1000 * 10000 / 10000; three sums.
  const int instructions = 5 * 6 + 14 + (3 + 10 + 10) + (3 + 19 + 21) + 3;
  CHECK(run.counts["instructions"] == Json(instructions));
  CHECK(run.cycles == 11 * instructions + 3 * 77 + 2 * 61 + (8 + 8 + 16 + 8 + 8) / 2);
  CHECK(run.table == std::vector<Word>{1000});
}

TEST_CASE("tasklets cost nothing until they fill the pipeline") {
  const Log log = log_from(collected("frozenlake", 26400));
  const Pairs pairs = find_pairs(log, Unseen::kMask);
  const Problem problem = make_problem(log, pairs, {.cores = 22, .episodes = 2, .tau = 2}, 1);
  const double alone = learn(problem, tuned(1)).cycles;
  CHECK(learn(problem, tuned(11)).cycles == alone);
  CHECK(learn(problem, tuned(22)).cycles / alone == Approx(2).epsilon(0.02));
}

TEST_CASE("transfer times follow the measured table") {
  const auto ms = [](bool to_dpus, double kib, std::uint32_t dpus) {
    return 1e3 * upmem::transfer_seconds({}, to_dpus, 1024 * kib, dpus);
  };
  CHECK(ms(true, 0.1, 2048) == Approx(0.56));
  CHECK(ms(true, 12, 2048) == Approx((1.86 + 2.70) / 2));
  CHECK(ms(false, 4096, 2000) == Approx(4 * 203));
  CHECK(ms(false, 64, 1024) == Approx(15.2 * std::pow(0.5, 0.74)));
  CHECK(ms(true, 1, 1) == Approx(0.15));
}

TEST_CASE("what does not fit the machine is refused") {
  const Log log = log_from(collected("taxi", 50000));
  const Pairs pairs = find_pairs(log, Unseen::kZero);
  const auto refusal = [&](std::uint32_t cores, const Platform& platform) {
    check_fit(make_problem(log, pairs, {.cores = cores}, 1), platform);
  };
  refusal(10, tuned(5));
  CHECK_THROWS_WITH_AS(refusal(10, tuned(6)), doctest::Contains("WRAM holds 5 tables"), UsageError);
  CHECK_THROWS_WITH_AS(refusal(2525, kModel), doctest::Contains("need 2525 DPUs"), UsageError);
  refusal(2525, tuned(0));

  Problem problem = make_problem(log, pairs, {.cores = 1}, 1);
  problem.chunks[0].steps = 4'200'000;
  CHECK_THROWS_WITH_AS(check_fit(problem, kModel), doctest::Contains("MRAM"), UsageError);
  problem.chunks[0].pairs = 13'000;
  CHECK_THROWS_WITH_AS(check_fit(problem, kModel), doctest::Contains("WRAM"), UsageError);
}

TEST_CASE("the model and the stand-in both catch a kernel that breaks the rules") {
  const Log log = log_from("0 0 1 1\n0 1 1 0\n");
  const Pairs pairs = find_pairs(log, Unseen::kMask);
  const Problem problem = make_problem(log, pairs, {.cores = 1}, 1);
  const upmem::Layout layout = upmem::plan_layout(problem, 1, 1);
  DpuArguments misaligned = layout.arguments;
  misaligned.results_offset += 4;
  const auto launch = [&](upmem::Machine& machine) {
    upmem::make_host(problem, layout, machine, 1)->run_round(1);
    machine.launch(misaligned);
  };
  upmem::ModelMachine model(layout, {}, 1);
  CHECK_THROWS_AS(launch(model), std::logic_error);
  CHECK_THROWS_WITH_AS(launch(*upmem::open_hardware(1)), doctest::Contains("in fault"),
                       SystemError);
}

TEST_CASE("a failure of any SDK call is an error, and frees the DPUs") {
  const Log log = log_from(collected("frozenlake", 100));
  const Pairs pairs = find_pairs(log, Unseen::kMask);
  const Problem problem = make_problem(log, pairs, {.cores = 2, .episodes = 1}, 1);
  const Platform hardware{.backend = BackendKind::kUpmem};
  constexpr int kCalls = 2 + 6 * 3 + 1;  // To open; six transfers for two DPUs; a launch.
  for (int call = 0; call < kCalls; ++call) {
    fail_sdk_call(call);
    CHECK_THROWS_WITH_AS(learn(problem, hardware), doctest::Contains("UPMEM: cannot"), SystemError);
    CHECK(allocated_dpus() == 0);
  }
  fail_sdk_call(kCalls);
  Run run = learn(problem, hardware);
  fail_sdk_call(-1);

  Transcript transcript;
  verify(problem, hardware, run, transcript);
  CHECK(contains(transcript.notes, "cycles; modelled: "));
  run.table[0] ^= 1;
  CHECK_THROWS_AS(verify(problem, hardware, run, transcript), CheckFailure);
}

}  // namespace
}  // namespace wireloom::testing
