#include "wireloom/tabular/problem.h"

#include <fmt/format.h>

#include <cmath>
#include <numeric>
#include <utility>

#include "wireloom/base/resources.h"
#include "wireloom/base/text.h"
#include "wireloom/base/threads.h"

namespace wireloom::tabular {
namespace {

// Many short chunks, merged after every pass, average out the noise of a constant alpha. A small
// log sees each pair seldom in a pass, so it gets more passes.
void choose_schedule(const Log& log, Options& options) {
  const std::size_t rows = log.rows.size();
  if (options.episodes == 0)
    options.episodes = std::clamp<std::size_t>(100'000'000 / rows, 100, 5000);
  if (log.multi_agent()) {
    options.cores = log.agents.size();
    options.tau = options.episodes;
    options.merge = Merge::kVisits;  // Which hands each entry back as it is.
  }
  if (options.cores == 0) options.cores = std::clamp<std::size_t>(rows / 4, 1, 256);
  if (options.cores > rows) {
    throw UsageError(fmt::format("{} cores are more than the log's {}; lower --cores",
                                 options.cores, counted(rows, "row")));
  }
  options.tau = std::min(options.tau, options.episodes);
}

// Whether values stay below 2^30, so that their differences fit too, before and after rounding.
bool scale_fits(double scale, double largest_reward, double gamma) {
  const double gap = scale - std::round(gamma * scale);
  return scale * largest_reward / (1 - gamma) < 0x1p30 && gap > 0 &&
         std::round(largest_reward * scale) * scale / gap < 0x1p30;
}

// Returns the largest reward, in size.
double check_fixed_point(const Log& log, const Options& options, Monitor& monitor) {
  const double scale = options.scale;
  const auto is_distorted = [&](double value) {
    return std::abs(std::round(value * scale) - value * scale) > 0.01 * std::abs(value * scale);
  };
  double largest = 0;
  double distorted_reward = 0;
  double previous = 0;
  for (const Transition& row : log.rows) {
    if (row.reward == previous) continue;
    previous = row.reward;
    largest = std::max(largest, std::abs(row.reward));
    if (distorted_reward == 0 && is_distorted(row.reward)) distorted_reward = row.reward;
  }
  if (!scale_fits(scale, largest, options.gamma)) {
    double fitting = 1e9;
    while (fitting >= 10 && !scale_fits(fitting, largest, options.gamma)) fitting /= 10;
    throw UsageError(fmt::format(
        "32-bit fixed point could overflow with rewards up to {}, gamma {} and scale {}; use {}",
        largest, options.gamma, options.scale,
        fitting >= 10 ? fmt::format("--fixed-point-scale {:.0f} or --number fp32", fitting)
                      : "--number fp32"));
  }
  if (std::round(options.alpha * scale) == 0) {
    throw UsageError(fmt::format("alpha {} rounds to 0 at scale {}; raise --fixed-point-scale",
                                 options.alpha, options.scale));
  }
  for (const auto& [what, value] : {std::pair{"alpha", options.alpha},
                                    {"gamma", options.gamma},
                                    {"the reward", distorted_reward}}) {
    if (!is_distorted(value)) continue;
    monitor.warn(fmt::format("{} {} becomes {} at scale {}; raise --fixed-point-scale", what, value,
                             std::round(value * scale) / scale, options.scale));
  }
  return largest;
}

Word to_word(double value, const Options& options) {
  if (options.number == Number::kInt32)
    return static_cast<Word>(std::lround(value * options.scale));
  return std::bit_cast<Word>(static_cast<float>(value) + 0.0F);
}

Rule make_rule(const Options& options, double largest_reward) {
  const auto rate = [&](double value) {
    Rate made{to_word(value, options), 0, false};
    if (options.number != Number::kInt32) return made;
    const double scale = options.scale;
    made.fraction =
        std::min<std::uint64_t>((std::uint64_t{1} << 32U) * made.value / options.scale, UINT32_MAX);
    // A fraction that is rounded up errs by at most x / 2^32, and exact results lie gcd / scale
    // apart.
    const double largest_factor =
        2 * std::round(largest_reward * scale) * scale / (scale - to_word(options.gamma, options)) +
        2;
    made.one_product = made.value < options.scale &&
                       largest_factor * scale < 0x1p32 * std::gcd(made.value, options.scale);
    return made;
  };
  return {
      .alpha = rate(options.alpha),
      .gamma = rate(options.gamma),
      .scale = static_cast<std::uint32_t>(options.scale),
      .explore_up_to = static_cast<std::uint32_t>(std::min(options.epsilon * 0x1p32, 0x1p32 - 1)),
      .always_explores = options.epsilon >= 1,
      .fixed_point = options.number == Number::kInt32,
      .sarsa = options.algorithm == Algorithm::kSarsa,
      .random_rows = options.sampling == Sampling::kRandom};
}

Chunk cut_chunk(const Problem& problem, std::size_t core) {
  const Log& log = problem.log;
  const auto first_row = [&](std::size_t index) -> std::uint32_t {
    return log.multi_agent() ? log.agent_first_row[index]
                             : piece_start(log.rows.size(), problem.options.cores, index);
  };
  const std::size_t table = log.multi_agent() ? core : 0;
  const Id first_pair = problem.pairs.first[log.agent_first_state[table]];
  return {.first_step = first_row(core),
          .steps = first_row(core + 1) - first_row(core),
          .first_visit = 0,
          .visits = 0,
          .first_pair = first_pair,
          .pairs = problem.pairs.first[log.agent_first_state[table + 1]] - first_pair};
}

void write_steps(Problem& problem, const Chunk& chunk) {
  const Options& options = problem.options;
  const std::uint32_t stride =
      options.sampling == Sampling::kStrided ? std::min(options.stride, chunk.steps) : 1;
  Step* step = problem.steps.data() + chunk.first_step;
  for (std::uint32_t offset = 0; offset < stride; ++offset) {
    for (std::uint32_t index = offset; index < chunk.steps; index += stride) {
      const Transition& row = problem.log.rows[chunk.first_step + index];
      const Id choices = row.terminated ? 0 : problem.pairs.choices(row.next_state);
      *step++ = {problem.pairs.of(row),
                 choices > 0 ? problem.pairs.first[row.next_state] : chunk.first_pair, choices,
                 to_word(row.reward, options)};
    }
  }
}

// `counts` is all zeros, before and after.
std::vector<Visit> count_visits(std::span<const Step> steps, const Chunk& chunk,
                                std::vector<std::uint32_t>& counts) {
  if (counts.size() < chunk.pairs) counts.resize(chunk.pairs);
  std::vector<Visit> visits;
  for (const Step& step : steps) {
    if (counts[step.pair - chunk.first_pair]++ == 0) visits.push_back({step.pair, 0});
  }
  if (chunk.pairs / 16 < visits.size()) {
    auto visit = visits.begin();
    for (Id pair = 0; pair < chunk.pairs; ++pair) {
      if (counts[pair] > 0) (visit++)->pair = chunk.first_pair + pair;
    }
  } else {
    std::ranges::sort(visits, {}, &Visit::pair);
  }
  for (Visit& visit : visits) visit.rows = std::exchange(counts[visit.pair - chunk.first_pair], 0);
  return visits;
}

// Cores are added in rising order, so that the rounding of a sum never depends on the threads.
template <typename Arithmetic>
void merge_range(const Problem& problem, std::span<const Word> values, std::span<Word> table,
                 Id begin, Id end) {
  using Sum = Arithmetic::Sum;
  const bool by_visits = problem.options.merge == Merge::kVisits;
  std::vector<Sum> sums(end - begin);
  std::vector<Word> own;
  for (const Chunk& chunk : problem.chunks) {
    const std::span<const Visit> visits = problem.visits_of(chunk);
    const Word* value = values.data() + chunk.first_visit;
    const std::size_t from =
        std::ranges::lower_bound(visits, begin, {}, &Visit::pair) - visits.begin();
    if (by_visits) {
      for (std::size_t i = from; i < visits.size() && visits[i].pair < end; ++i) {
        sums[visits[i].pair - begin] +=
            static_cast<Sum>(Arithmetic::value(value[i])) * visits[i].rows;
      }
      continue;
    }
    own.assign(table.begin() + begin, table.begin() + end);
    for (std::size_t i = from; i < visits.size() && visits[i].pair < end; ++i) {
      own[visits[i].pair - begin] = value[i];
    }
    for (std::size_t i = 0; i < own.size(); ++i) sums[i] += Arithmetic::value(own[i]);
  }
  for (Id pair = begin; pair < end; ++pair) {
    const std::uint32_t weight = by_visits ? problem.pairs.count[pair] : problem.options.cores;
    if (weight > 0) table[pair] = Arithmetic::mean(sums[pair - begin], weight);
  }
}

}  // namespace

Problem make_problem(const Log& log, const Pairs& pairs, Options options, int threads,
                     Monitor& monitor) {
  const Stopwatch clock;
  choose_schedule(log, options);
  const double largest_reward =
      options.number == Number::kInt32 ? check_fixed_point(log, options, monitor) : 0;
  const double visits = std::min<double>(log.rows.size(), 1.0 * pairs.size() * options.cores);
  require_memory((sizeof(Transition) + sizeof(Step) + 2.0) * log.rows.size() + 20 * visits +
                     100.0 * options.cores + (20.0 + 4 * threads) * pairs.size(),
                 fmt::format("learning from {} rows on {} cores", log.rows.size(), options.cores));

  Problem problem{log, pairs, options, make_rule(options, largest_reward)};
  problem.chunks.resize(options.cores);
  problem.steps.resize(log.rows.size());
  std::vector<std::vector<Visit>> visits_by_core(options.cores);
  std::vector<std::vector<std::uint32_t>> counts(threads);
  parallel_for(options.cores, threads, [&](std::size_t core, int worker) {
    const Chunk& chunk = problem.chunks[core] = cut_chunk(problem, core);
    write_steps(problem, chunk);
    visits_by_core[core] = count_visits(problem.steps_of(chunk), chunk, counts[worker]);
  });
  std::uint32_t total = 0;
  for (std::size_t core = 0; core < options.cores; ++core) {
    problem.chunks[core].first_visit = total;
    total += problem.chunks[core].visits = visits_by_core[core].size();
  }
  problem.visits.reserve(total);
  for (const auto& own : visits_by_core)
    problem.visits.insert(problem.visits.end(), own.begin(), own.end());
  problem.prepare_s = clock.seconds();
  return problem;
}

void merge_tables(const Problem& problem, std::span<const Word> values, std::span<Word> table,
                  int threads) {
  if (problem.log.multi_agent()) {
    for (std::size_t i = 0; i < values.size(); ++i) table[problem.visits[i].pair] = values[i];
    return;
  }
  if (values.size() < 50'000) threads = 1;
  const std::size_t piece = std::clamp<std::size_t>(table.size() / threads + 1, 64, 1 << 15);
  parallel_chunks(table.size(), piece, threads, [&](std::size_t begin, std::size_t end, int) {
    (problem.rule.fixed_point ? merge_range<Int32> : merge_range<Fp32>)(problem, values, table,
                                                                        begin, end);
  });
}

}  // namespace wireloom::tabular
