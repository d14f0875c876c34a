#include "wireloom/tabular/cpu/cpu.h"

#include <atomic>
#include <numeric>

#include "wireloom/base/resources.h"
#include "wireloom/base/threads.h"
#include "wireloom/simd/aligned_vector.h"
#include "wireloom/tabular/cpu/lanes.h"

namespace wireloom::tabular {
namespace {

constexpr std::uint32_t kMaxLaneEntries = 1U << 16U;
constexpr std::uint32_t kMaxWidth = 64;
constexpr std::size_t kCacheBytes = 768 << 10;  // Of the second level.

/// Cores that one thread runs together: in lanes if `steps` is filled, else one after another.
///
/// A lane's table holds only the states that its chunk names, in the order in which it names them,
/// which keeps it small and its hot rows close. Row 0 is the next state of a terminated step, and
/// row 1 takes the steps that pad a short lane.
struct Block {
  std::vector<std::uint32_t> cores;
  simd::AlignedVector<LaneStep> steps;
  std::vector<std::uint32_t> rows;
  std::vector<std::uint32_t> start;
  std::vector<std::uint32_t> random;
  std::vector<Id> source;  // For each entry of the lanes' tables, one of the shared.
  std::vector<std::uint32_t>
      visited;  // For each visit of the cores, an entry of the lanes' tables.
  std::uint32_t positions = 0;
};

struct alignas(64) Worker {
  simd::AlignedVector<Word> lane_tables;
  std::vector<Word> table;  // A copy of the shared one, for cores that run alone.
  bool table_is_current = false;
  std::vector<std::uint32_t> row_of_state;
  std::uint64_t updates = 0;
  double busy_s = 0;
  double retrieve_s = 0;
};

template <typename Arithmetic>
bool run_episode(const Rule rule, std::span<const Step> steps, Word* table, std::uint32_t& state) {
  std::uint32_t random = state;
  Word changes = 0;
  for (std::size_t i = 0; i < steps.size(); ++i) {
    const Step& step = steps[rule.random_rows ? high_product(draw(random), steps.size()) : i];
    changes |= run_step<Arithmetic>(rule, step, table, random);
  }
  state = random;
  return changes != 0;
}

class CpuBackend final : public Backend {
 public:
  CpuBackend(const Problem& problem, int threads, Monitor& monitor, bool lanes)
      : problem_(problem),
        threads_(threads),
        monitor_(monitor),
        zero_(problem.pairs.size()),
        table_(zero_ + 2),
        values_(problem.visits.size()),
        workers_(threads) {
    const Stopwatch clock;
    table_[zero_ + 1] = never(problem.rule.fixed_point);
    std::uint32_t most_choices = 4;
    for (Id state = 0; state < problem.log.states(); ++state) {
      most_choices = std::max(most_choices, problem.pairs.choices(state));
    }
    width_ = std::bit_ceil(most_choices);
    form_blocks(lanes && have_lanes() && width_ <= kMaxWidth && lanes_fit_in_memory());
    measured_.load_s = clock.seconds();
  }

  void run_round(std::uint32_t episodes) override {
    const Stopwatch clock;
    for (Worker& worker : workers_) {
      worker.table_is_current = false;
      worker.busy_s = worker.retrieve_s = 0;
    }
    parallel_for(blocks_.size(), threads_, [&](std::size_t index, int worker) {
      const Stopwatch busy;
      Block& block = blocks_[index];
      if (block.steps.empty()) {
        run_alone(block, episodes, workers_[worker]);
      } else {
        run_in_lanes(block, episodes, workers_[worker]);
      }
      workers_[worker].busy_s += busy.seconds();
    });
    const double cores_s = clock.seconds();
    // Cores that were stopped before they began would drag a sound table back.
    if (!has_merged_ || !monitor_.stop_requested()) {
      merge_tables(problem_, values_, {table_.data(), zero_}, threads_);
    }
    has_merged_ = true;
    add_up(cores_s, clock.seconds() - cores_s);
  }

  std::vector<Word> table() override { return {table_.begin(), table_.begin() + zero_}; }

 private:
  [[nodiscard]] bool lanes_fit_in_memory() const {
    double bytes = 70.0 * problem_.steps.size();
    for (const Chunk& chunk : problem_.chunks) {
      bytes += 4.0 * width_ * (std::min(2 * chunk.steps, chunk.pairs) + 2);
    }
    return bytes < available_memory_bytes() / 2;
  }

  void form_blocks(bool lanes) {
    // Agents' logs differ in length, and a block takes as long as its longest.
    std::vector<std::uint32_t> order(problem_.chunks.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](auto core) { return problem_.chunks[core].steps; });
    const std::size_t groups = (order.size() - 1) / kGroupLanes + 1;
    const std::size_t each = (groups - 1) / (groups_in_block() * threads_) + 1;
    blocks_.resize(std::min(groups, each * threads_));
    const auto first = [&](std::size_t block) {
      return order.begin() +
             std::min(order.size(), kGroupLanes * piece_start(groups, blocks_.size(), block));
    };
    for (std::size_t block = 0; block < blocks_.size(); ++block) {
      blocks_[block].cores.assign(first(block), first(block + 1));
    }
    parallel_for(blocks_.size(), threads_, [&](std::size_t index, int worker) {
      if (lanes) pack(blocks_[index], workers_[worker].row_of_state);
    });
    // What does not suit lanes is shared out core by core.
    for (std::size_t index = 0; index < blocks_.size(); ++index) {
      while (blocks_[index].steps.empty() && blocks_[index].cores.size() > 1) {
        const std::uint32_t core = blocks_[index].cores.back();
        blocks_[index].cores.pop_back();
        blocks_.emplace_back().cores = {core};
      }
    }
    for (Block& block : blocks_) {
      for (const std::uint32_t core : block.cores) {
        block.random.push_back(first_random_state(problem_.options.seed, core));
      }
      block.random.resize(std::max(block.random.size(), block.rows.size()));
    }
  }

  // More lanes hide more latency, until their rows and tables outgrow the cache.
  [[nodiscard]] std::size_t groups_in_block() const {
    if (!problem_.rule.random_rows) return 3;
    const Chunk& chunk = problem_.chunks[0];
    const std::size_t lane_bytes =
        sizeof(LaneStep) * chunk.steps + sizeof(Word) * std::min(chunk.steps, chunk.pairs);
    return std::clamp<std::size_t>(kCacheBytes / (kGroupLanes * lane_bytes), 1, 3);
  }

  void pack(Block& block, std::vector<std::uint32_t>& row_of_state) const {
    const std::size_t lanes = (block.cores.size() + kGroupLanes - 1) / kGroupLanes * kGroupLanes;
    const std::size_t positions = problem_.chunks[block.cores.back()].steps;
    std::size_t rows = 0;
    for (const std::uint32_t core : block.cores) rows += problem_.chunks[core].steps;
    if (3 * rows < lanes * positions || lanes * positions > UINT32_MAX) return;

    Block packed;
    packed.cores = block.cores;
    packed.positions = positions;
    packed.steps.assign(lanes * positions, {width_, 0});
    packed.rows.resize(lanes);
    // SARSA marks a greedy step by entry 0, so no table may start there.
    packed.source.assign(width_, zero_);
    row_of_state.resize(problem_.log.states());
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      packed.start.push_back(packed.source.size());
      packed.source.insert(packed.source.end(), 2 * width_, zero_);
      if (lane < block.cores.size() && !pack_lane(packed, lane, row_of_state)) return;
    }
    block = std::move(packed);
  }

  // False if the lane's table is too large. `row_of_state` is all zeros, before and after.
  bool pack_lane(Block& block, std::size_t lane, std::vector<std::uint32_t>& row_of_state) const {
    const Pairs& pairs = problem_.pairs;
    const Chunk& chunk = problem_.chunks[block.cores[lane]];
    const std::uint32_t start = block.start[lane];
    const auto entry_of = [&](Id pair) {
      const Id state = pairs.state[pair];
      if (row_of_state[state] == 0) {
        row_of_state[state] = block.source.size() - start;
        for (Id i = 0; i < width_; ++i) {
          block.source.push_back(i < pairs.choices(state) ? pairs.first[state] + i : zero_ + 1);
        }
      }
      return row_of_state[state] + pair - pairs.first[state];
    };
    const auto fits = [&] { return block.source.size() - start <= kMaxLaneEntries; };
    const std::size_t lanes = block.rows.size();
    block.rows[lane] = chunk.steps;
    for (std::size_t i = 0; i < chunk.steps && fits(); ++i) {
      const Step& step = problem_.steps[chunk.first_step + i];
      const std::uint32_t pair = entry_of(step.pair);
      const std::uint32_t last_choice = problem_.rule.sarsa ? step.choices - 1 : 0;
      const std::uint32_t next = step.choices == 0 ? 0 : entry_of(step.next) + last_choice;
      block.steps[i * lanes + lane] = {next << 16U | pair, step.reward};
    }
    if (fits()) {
      for (const Visit& visit : problem_.visits_of(chunk)) {
        block.visited.push_back(start + entry_of(visit.pair));
      }
    }
    for (std::size_t row = start + 2 * width_; row < block.source.size(); row += width_) {
      row_of_state[pairs.state[block.source[row]]] = 0;
    }
    return fits();
  }

  // Without draws, a pass that changes nothing would only repeat.
  template <typename Episode>
  void repeat(std::uint32_t episodes, std::uint64_t rows, Worker& worker, Episode episode) {
    const bool repeats_exactly = !problem_.rule.sarsa && !problem_.rule.random_rows;
    const std::uint64_t every = 1 + (1U << 24U) / rows;
    for (std::uint32_t done = 0; done < episodes && !monitor_.stop_requested();) {
      worker.updates += rows;
      if (!episode() && repeats_exactly) break;
      if (++done % every == 0 && problem_.rounds() == 1) {
        monitor_.progress((updates_due_ + 1.0 * done * rows) / problem_.steps.size() / episodes,
                          "learning");
      }
    }
    if (problem_.rounds() == 1 && (threads_ == 1 || &worker == workers_.data())) {
      monitor_.progress(1.0 * updates_due_ / problem_.steps.size() / episodes, "learning");
    }
    updates_due_ += rows * episodes;
  }

  void run_in_lanes(Block& block, std::uint32_t episodes, Worker& worker) {
    if (worker.lane_tables.size() < block.source.size())
      worker.lane_tables.resize(block.source.size());
    Word* const tables = worker.lane_tables.data();
    std::ranges::transform(block.source, tables,
                           [shared = table_.data()](Id at) { return shared[at]; });
    const LaneBlock lanes = {.steps = block.steps.data(),
                             .rows = block.rows.data(),
                             .start = block.start.data(),
                             .random = block.random.data(),
                             .tables = tables,
                             .lanes = static_cast<std::uint32_t>(block.rows.size()),
                             .positions = block.positions,
                             .width = width_};
    repeat(episodes, std::reduce(block.rows.begin(), block.rows.end(), std::uint64_t{0}), worker,
           [&] { return run_lane_episode(problem_.rule, lanes); });

    const Stopwatch clock;
    const std::uint32_t* entry = block.visited.data();
    for (const std::uint32_t core : block.cores) {
      const Chunk& chunk = problem_.chunks[core];
      for (Word& value : std::span(values_).subspan(chunk.first_visit, chunk.visits)) {
        value = tables[*entry++];
      }
    }
    worker.retrieve_s += clock.seconds();
  }

  void run_alone(Block& block, std::uint32_t episodes, Worker& worker) {
    if (!std::exchange(worker.table_is_current, true)) worker.table = table_;
    const Chunk& chunk = problem_.chunks[block.cores[0]];
    const auto run = problem_.rule.fixed_point ? run_episode<Int32> : run_episode<Fp32>;
    repeat(episodes, chunk.steps, worker, [&] {
      return run(problem_.rule, problem_.steps_of(chunk), worker.table.data(), block.random[0]);
    });

    const Stopwatch clock;
    Word* value = &values_[chunk.first_visit];
    for (const Visit& visit : problem_.visits_of(chunk)) {
      *value++ = std::exchange(worker.table[visit.pair], table_[visit.pair]);
    }
    worker.retrieve_s += clock.seconds();
  }

  // Threads retrieve their own blocks, so the two phases share the wall time as they do the work.
  void add_up(double cores_s, double merge_s) {
    double busy_s = 1e-12;
    double retrieve_s = 0;
    for (Worker& worker : workers_) {
      busy_s += worker.busy_s;
      retrieve_s += worker.retrieve_s;
      updates_run_ += std::exchange(worker.updates, 0);
    }
    measured_.sync_s += measured_.retrieve_s;
    measured_.retrieve_s = cores_s * retrieve_s / busy_s;
    measured_.kernel_s += cores_s - measured_.retrieve_s;
    measured_.aggregate_s += merge_s;
  }

  const Problem& problem_;
  int threads_;
  Monitor& monitor_;
  Id zero_;  // table_ ends in two more entries: 0, and never().
  std::vector<Word> table_;
  std::vector<Word> values_;
  std::vector<Worker> workers_;
  std::vector<Block> blocks_;
  std::uint32_t width_ = 0;
  std::atomic<std::uint64_t> updates_due_ = 0;  // Run or skipped, for the progress line.
  bool has_merged_ = false;
};

}  // namespace

std::unique_ptr<Backend> make_cpu_backend(const Problem& problem, int threads, Monitor& monitor,
                                          bool lanes) {
  return std::make_unique<CpuBackend>(problem, threads, monitor, lanes);
}

}  // namespace wireloom::tabular
