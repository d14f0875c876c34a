// The readers of the pim tools.

#include <cmath>
#include <cstdlib>

#include "wireloom/base/error.h"
#include "wireloom/tabular/collect.h"
#include "wireloom/tabular/cpu/cpu.h"
#include "wireloom/tabular/files/environment_file.h"
#include "wireloom/tabular/files/held_out.h"
#include "wireloom/tabular/files/log_reader.h"
#include "wireloom/tabular/files/q_table.h"
#include "wireloom/tabular/off_policy/assess.h"

namespace {

using namespace wireloom;
using namespace wireloom::tabular;

template <typename Body>
void allow_refusal(const Body& body) {
  try {
    body();
  } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): a refusal is a right answer.
  } catch (const UsageError&) {  // NOLINT(bugprone-empty-catch)
  }
}

void learn_both_ways(const Log& log, Number number) {
  const Pairs pairs = find_pairs(log, Unseen::kMask);
  const Problem problem = make_problem(
      log, pairs, {.algorithm = Algorithm::kSarsa, .number = number, .episodes = 2}, 1);
  const auto table = [&](bool lanes) {
    const auto backend = make_cpu_backend(problem, 1, Monitor::silent(), lanes);
    run_rounds(problem, *backend);
    return backend->table();
  };
  if (table(true) != table(false)) std::abort();
}

// Learns from half of the episodes, and judges by the rest.
void learn_and_assess(InputFile file) {
  const LogOptions options{.missing = Missing::kSkip, .keep_episodes = true};
  LogReader reader(options);
  reader.add(std::move(file));
  OutputFile held = OutputFile::in_memory();
  hold_out(reader.rows(), 0.5, 1, held, ',');
  const Log log = std::move(reader).finish();
  const Pairs pairs = find_pairs(log, Unseen::kMask);
  const SafePolicy policy = learn_safe_policy(log, pairs, {}, 1);
  for (Id state = 0; state < log.states(); ++state) {
    double sum = 0;
    for (Id pair = pairs.first[state]; pair < pairs.first[state + 1]; ++pair)
      sum += policy.probability[pair];
    if (pairs.choices(state) > 0 && !(std::abs(sum - 1) < 1e-9)) std::abort();
  }
  OutputFile table = OutputFile::in_memory();
  write_q_table(table, log, pairs, policy, 0.95);
  LogReader rest(options);
  rest.add(InputFile::from_text("held", held.text()));
  const Assessment result =
      assess_policy(std::move(rest.rows()), read_q_table(InputFile::from_text("q", table.text())),
                    0, {.resamples = 8});
  if (result.fitted_q.low > result.fitted_q.high || result.plot().empty()) std::abort();
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const auto file = [&] {
    return InputFile::from_text("f", {reinterpret_cast<const char*>(data), size});
  };
  // Those bytes are parsed by HDF5 itself, which is not built with the sanitizers.
  if (file().peek(4) == "\x89HDF") return 0;
  static const Environment kLake = *built_in_environment("frozenlake");
  allow_refusal([&] { learn_both_ways(read_log(file()), Number::kFp32); });
  allow_refusal([&] { learn_both_ways(read_log(file(), {.multi_agent = true}), Number::kInt32); });
  allow_refusal([&] { learn_and_assess(file()); });
  allow_refusal([&] { read_policies(file(), kLake); });
  allow_refusal([&] {
    Environment lake = kLake;
    read_starts(file(), lake);
  });
  allow_refusal([&] {
    OutputFile out = OutputFile::in_memory();
    collect(read_environment(file()), {.rows = 50}, out);
  });
  return 0;
}
