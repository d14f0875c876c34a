#include "wireloom/tabular/upmem/timing.h"

#include <cmath>

namespace wireloom::tabular::upmem {
namespace {

constexpr std::uint32_t kFieldsPerRow =
    4;  // SwiftRL keeps an array for each, and reads them singly.

// A call, and a step for each bit of the smaller factor.
std::uint32_t multiply_instructions(double smaller) {
  return 9 + std::bit_width(std::max<std::uint64_t>(1, std::llround(smaller)));
}

}  // namespace

double transfer_seconds(const Parameters& machine, bool to_dpus, double bytes_per_dpu,
                        std::uint32_t dpus) {
  const std::array<double, 11>& table = to_dpus ? machine.to_dpus_ms : machine.from_dpus_ms;
  const double kib = std::max(bytes_per_dpu / 1024, 1.0);
  double ms = table.back() * kib / 1024;
  if (kib < 1024) {
    const int below = std::ilogb(kib);
    ms = std::lerp(table[below], table[below + 1], std::ldexp(kib, -below) - 1);
  }
  const double ranks = std::ceil(1.0 * dpus / machine.dpus_per_rank);
  const double exponent = to_dpus ? machine.to_dpus_rank_exponent : machine.from_dpus_rank_exponent;
  return std::max(machine.least_transfer_s, 1e-3 * ms * std::pow(ranks / 32, exponent));
}

Workload describe_workload(const Problem& problem) {
  const Log& log = problem.log;
  const auto [least, most] = std::ranges::minmax(log.rows, {}, &Transition::reward);
  std::uint64_t states = log.state_names.size();
  // Names sort by number, so the last is the largest. Sparse ids would have been renumbered.
  const std::optional<std::int64_t> last = log.state_names.number(states - 1);
  if (last && *last >= std::int64_t{log.state_names.size()} && *last < 2.0 * states)
    states = *last + 1;
  return {.options = problem.options,
          .rows = log.rows.size(),
          .longest_chunk = std::ranges::max(problem.chunks, {}, &Chunk::steps).steps,
          .states = states,
          .actions = log.actions.size(),
          .least_reward = least.reward,
          .most_reward = most.reward};
}

std::uint32_t swiftrl_instructions(const Parameters& machine, const Workload& workload) {
  const Options& options = workload.options;
  const std::uint32_t indexing = std::has_single_bit(workload.actions) ? 4 : 6;
  std::uint32_t count = 3 + kFieldsPerRow * machine.dma_instructions + indexing + 2;
  if (options.number == Number::kInt32) {
    // A negative factor counts as a huge one, and a negative dividend costs three more.
    const bool negative = workload.least_reward < 0;
    const double scale = options.scale;
    count += 3 * workload.actions;
    count += multiply_instructions(negative ? scale : std::min(workload.most_reward, scale));
    count += multiply_instructions(options.gamma * scale) + 29 + (negative ? 3 : 0) + 2;
    count += multiply_instructions(options.alpha * scale) + 24;
  } else {
    // Its constants are doubles: two multiplies, two adds and a subtract of those, and conversions.
    count += 25 * workload.actions + 2 * 655 + 2 * 100 + 108 + 145;
  }
  if (options.sampling == Sampling::kStrided) count += 1;
  if (options.sampling == Sampling::kRandom) count += 30 + 1 + 33;
  if (options.algorithm == Algorithm::kSarsa) count += machine.swiftrl_sarsa_instructions;
  return count;
}

Phases swiftrl_phases(const Parameters& machine, const Workload& workload, std::uint64_t updates) {
  const double cores = workload.options.cores;
  const double cycles = machine.issue_cycles * swiftrl_instructions(machine, workload) +
                        kFieldsPerRow * (machine.dma_read_cycles + 8.0 / 2);
  const double retrieve_s =
      4.0 * workload.states * workload.actions * cores / machine.swiftrl_table_bytes_per_s;
  return {.load_s = kFieldsPerRow * (cores * machine.swiftrl_call_s +
                                     4.0 * workload.rows / machine.serial_bytes_per_s),
          .kernel_s = updates * cycles / machine.clock_hz,
          .sync_s = 2 * (workload.rounds() - 1) * retrieve_s,
          .retrieve_s = retrieve_s};
}

}  // namespace wireloom::tabular::upmem
