// The three readers of the pim tools.

#include <cstdlib>

#include "wireloom/base/error.h"
#include "wireloom/tabular/collect.h"
#include "wireloom/tabular/cpu/cpu.h"
#include "wireloom/tabular/files/environment_file.h"
#include "wireloom/tabular/files/log_reader.h"
#include "wireloom/tabular/files/q_table.h"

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

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const auto file = [&] {
    return InputFile::from_text("f", {reinterpret_cast<const char*>(data), size});
  };
  static const Environment kLake = *built_in_environment("frozenlake");
  allow_refusal([&] { learn_both_ways(read_log(file()), Number::kFp32); });
  allow_refusal([&] { learn_both_ways(read_log(file(), {.multi_agent = true}), Number::kInt32); });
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
