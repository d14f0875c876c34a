#include <fmt/format.h>

#include "wireloom/base/error.h"
#include "wireloom/base/resources.h"
#include "wireloom/base/text.h"
#include "wireloom/tabular/upmem/machine.h"

namespace wireloom::tabular::upmem {
namespace {

std::uint32_t product_limit(Word rate) { return UINT32_MAX / std::max<std::uint32_t>(rate, 1); }

class Host final : public Backend {
 public:
  Host(const Problem& problem, const Layout& layout, Machine& machine, int threads)
      : problem_(problem),
        arguments_(layout.arguments),
        machine_(machine),
        threads_(threads),
        table_(problem.pairs.size()),
        values_(problem.visits.size()),
        slots_(std::size_t{layout.dpus} * arguments_.tasklets),
        slot_words_(arguments_.table_bytes / sizeof(Word)),
        results_(slots_ * slot_words_) {
    const Stopwatch clock;
    load_chunks();
    measured_.load_s = clock.seconds();
  }

  void run_round(std::uint32_t episodes) override {
    const Stopwatch clock;
    // Agents run one round, from zeros.
    std::vector<Word> start = problem_.log.multi_agent() ? std::vector<Word>() : table_;
    start.resize(slot_words_);
    machine_.broadcast(0, std::as_bytes(std::span(start)));
    const double sent_s = clock.seconds();
    arguments_.episodes = episodes;
    machine_.launch(arguments_);
    const double run_s = clock.seconds();
    machine_.pull(arguments_.results_offset, std::as_writable_bytes(std::span(results_)));
    const double pulled_s = clock.seconds();
    aggregate();

    (updates_run_ == 0 ? measured_.load_s : measured_.sync_s) += sent_s + measured_.retrieve_s;
    measured_.kernel_s += run_s - sent_s;
    measured_.retrieve_s = pulled_s - run_s;
    measured_.aggregate_s += clock.seconds() - pulled_s;
    updates_run_ += std::uint64_t{episodes} * problem_.steps.size();
  }

  std::vector<Word> table() override { return table_; }

 private:
  // A push has one length for all DPUs, so short chunks are padded.
  void load_chunks() {
    const std::size_t slot_rows = arguments_.chunk_bytes / sizeof(DpuRow);
    std::vector<DpuCore> cores(slots_);
    std::vector<DpuRow> rows(slots_ * slot_rows);
    for (std::uint32_t core = 0; core < problem_.chunks.size(); ++core) {
      const Chunk& chunk = problem_.chunks[core];
      cores[core] = {chunk.steps, first_random_state(problem_.options.seed, core)};
      std::ranges::transform(problem_.steps_of(chunk), &rows[core * slot_rows], [&](Step step) {
        return DpuRow{step.pair - chunk.first_pair, step.next - chunk.first_pair, step.choices,
                      step.reward};
      });
    }
    machine_.push(arguments_.cores_offset, std::as_writable_bytes(std::span(cores)));
    machine_.push(arguments_.chunks_offset, std::as_writable_bytes(std::span(rows)));
  }

  void aggregate() {
    for (std::size_t core = 0; core < problem_.chunks.size(); ++core) {
      const Chunk& chunk = problem_.chunks[core];
      std::ranges::transform(problem_.visits_of(chunk), &values_[chunk.first_visit],
                             [&](Visit visit) {
                               return results_[core * slot_words_ + visit.pair - chunk.first_pair];
                             });
    }
    merge_tables(problem_, values_, table_, threads_);
  }

  const Problem& problem_;
  DpuArguments arguments_;
  Machine& machine_;
  int threads_;
  std::vector<Word> table_;
  std::vector<Word> values_;
  std::size_t slots_;
  std::size_t slot_words_;
  std::vector<Word> results_;
};

}  // namespace

Layout plan_layout(const Problem& problem, std::uint32_t most_dpus, std::uint32_t tasklets) {
  const std::uint32_t cores = problem.options.cores;
  const std::uint64_t pairs = std::ranges::max(problem.chunks, {}, &Chunk::pairs).pairs;
  const std::uint64_t rows = std::ranges::max(problem.chunks, {}, &Chunk::steps).steps;
  const std::uint64_t table_bytes = (pairs * sizeof(Word) + 7) / 8 * 8;
  const std::uint64_t buffer_bytes = kDpuBlockRows * sizeof(DpuRow);
  const std::uint64_t fitting =
      std::min<std::uint64_t>(kDpuArenaBytes / (table_bytes + buffer_bytes), kDpuMaxTasklets);
  if (fitting == 0) {
    throw UsageError(
        fmt::format("a table of {} entries does not fit in a DPU's WRAM, which holds {}; "
                    "use --backend cpu",
                    pairs, (kDpuArenaBytes - buffer_bytes) / sizeof(Word)));
  }
  if (tasklets > fitting) {
    throw UsageError(fmt::format("WRAM holds {} of {} entries; lower --tasklets",
                                 counted(fitting, "table"), pairs));
  }
  if (tasklets == 0) tasklets = std::min<std::uint64_t>((cores - 1) / most_dpus + 1, fitting);
  const std::uint32_t dpus = (cores - 1) / tasklets + 1;
  if (dpus > most_dpus) {
    throw UsageError(
        fmt::format("{} cores at {} each need {} DPUs, and the machine has {}; see "
                    "--dpus, --tasklets and --profile",
                    cores, counted(tasklets, "tasklet"), dpus, most_dpus));
  }
  const std::uint64_t cores_offset = table_bytes * (1 + tasklets);
  const std::uint64_t chunks_offset = cores_offset + tasklets * sizeof(DpuCore);
  const std::uint64_t mram_bytes = chunks_offset + tasklets * rows * sizeof(DpuRow);
  if (mram_bytes > kDpuMramBytes) {
    throw UsageError(
        fmt::format("a chunk of {} rows does not fit in a DPU's MRAM, which holds {} for "
                    "each tasklet; raise --cores",
                    rows, (kDpuMramBytes - chunks_offset) / tasklets / sizeof(DpuRow)));
  }
  require_memory(2.0 * dpus * mram_bytes + 48.0 * problem.steps.size(),
                 fmt::format("the memories of {} DPUs", dpus));
  const Rule& rule = problem.rule;
  const auto narrow = [](std::uint64_t value) { return static_cast<std::uint32_t>(value); };
  return {dpus,
          {.tasklets = tasklets,
           .episodes = 0,
           .table_bytes = narrow(table_bytes),
           .chunk_bytes = narrow(rows * sizeof(DpuRow)),
           .results_offset = narrow(table_bytes),
           .cores_offset = narrow(cores_offset),
           .chunks_offset = narrow(chunks_offset),
           .alpha = rule.alpha.value,
           .gamma = rule.gamma.value,
           .alpha_limit = product_limit(rule.alpha.value),
           .gamma_limit = product_limit(rule.gamma.value),
           .scale = rule.scale,
           .explore_up_to = rule.explore_up_to,
           .always_explores = rule.always_explores,
           .fixed_point = rule.fixed_point,
           .sarsa = rule.sarsa,
           .random_rows = rule.random_rows},
          narrow(mram_bytes)};
}

std::unique_ptr<Backend> make_host(const Problem& problem, const Layout& layout, Machine& machine,
                                   int threads) {
  return std::make_unique<Host>(problem, layout, machine, threads);
}

}  // namespace wireloom::tabular::upmem
