#include "wireloom/tabular/gpu/gpu.h"

#include "wireloom/base/resources.h"
#include "wireloom/device/buffer.h"
#include "wireloom/device/launch.h"
#include "wireloom/tabular/gpu/kernels.h"

namespace wireloom::tabular {
namespace {

using device::Buffer;
using gpu::ShortStep;

constexpr std::size_t kWarp = 32;

class GpuBackend final : public Backend {
 public:
  GpuBackend(const Problem& problem, device::Device& device)
      : problem_(problem),
        device_(device),
        entries_(std::ranges::max(problem.chunks, {}, &Chunk::pairs).pairs),
        most_choices_(std::ranges::max(problem.steps, {}, &Step::choices).choices),
        table_(device, entries_, "the table"),
        results_(device, entries_ * problem.chunks.size(), "the cores' tables") {
    const Stopwatch clock;
    table_.clear();
    results_.clear();
    // A thread's updates wait on each other, so a few threads in fast memory beat a full warp.
    const std::size_t fitting = device::kMaxSharedBytes / (entries_ * sizeof(Word));
    const bool in_shared = fitting > 0 && most_choices_ <= ShortStep::kMostChoices;
    const std::size_t threads =
        std::min({kWarp, in_shared ? fitting : kWarp, problem.chunks.size()});
    grid_ = {(problem.chunks.size() - 1) / threads + 1, static_cast<int>(threads),
             in_shared ? device::Block::shared_bytes<Word>(entries_ * threads) : 0};
    if (in_shared) {
      short_steps_ = load_steps<ShortStep>();
    } else {
      steps_ = load_steps<Step>();
    }
    if (!problem.log.multi_agent() && problem.options.merge == Merge::kVisits) load_weights();
    device.wait();
    measured_.load_s = clock.seconds();
  }

  void run_round(std::uint32_t episodes) override {
    if (problem_.rule.fixed_point) {
      run<Int32>(episodes);
    } else {
      run<Fp32>(episodes);
    }
    updates_run_ += std::uint64_t{episodes} * problem_.steps.size();
  }

  std::vector<Word> table() override {
    const Stopwatch clock;
    std::vector<Word> table = problem_.log.multi_agent() ? agents_tables() : table_.download();
    measured_.retrieve_s += clock.seconds();
    return table;
  }

 private:
  template <typename StoredStep>
  Buffer<StoredStep> load_steps() {
    const std::span<const Chunk> chunks = problem_.chunks;
    const std::size_t threads = grid_.threads;
    std::vector<gpu::Core> cores;
    std::size_t total = 0;
    for (std::size_t first = 0; first < chunks.size(); first += threads) {
      const auto block = chunks.subspan(first, std::min(threads, chunks.size() - first));
      for (std::size_t thread = 0; thread < block.size(); ++thread) {
        cores.push_back({total + thread, block[thread].steps,
                         first_random_state(problem_.options.seed, first + thread)});
      }
      total += threads * std::ranges::max(block, {}, &Chunk::steps).steps;
    }
    cores_ = Buffer<gpu::Core>(device_, cores, "the cores");
    Buffer<StoredStep> buffer(device_, total, "the rows of the log");
    require_memory(1.0 * total * sizeof(StoredStep), "laying out the log for the GPU");
    std::vector<StoredStep> steps(total);
    for (std::size_t core = 0; core < chunks.size(); ++core) {
      std::size_t at = cores[core].first_step;
      for (Step step : problem_.steps_of(chunks[core])) {
        step.pair -= chunks[core].first_pair;
        step.next -= chunks[core].first_pair;
        steps[at] = StoredStep(step);
        at += threads;
      }
    }
    buffer.upload(steps);
    return buffer;
  }

  void load_weights() {
    weights_ = Buffer<std::uint32_t>(device_, results_.size(), "the cores' visit counts");
    require_memory(4.0 * results_.size(), "the cores' visit counts");
    std::vector<std::uint32_t> weights(results_.size());
    for (std::size_t core = 0; core < cores_.size(); ++core) {
      for (const Visit& visit : problem_.visits_of(problem_.chunks[core])) {
        weights[visit.pair * cores_.size() + core] = visit.rows;
      }
    }
    weights_.upload(weights);
    total_weights_ = Buffer<std::uint32_t>(device_, problem_.pairs.count, "the visit counts");
  }

  template <typename Arithmetic>
  void run(std::uint32_t episodes) {
    const Stopwatch clock;
    const auto run_cores = [&]<typename StoredStep>(const Buffer<StoredStep>& steps) {
      if (steps.size() == 0) return;
      for_each_block(device_, grid_,
                     gpu::RunCores<Arithmetic, StoredStep>{steps, cores_, table_, results_,
                                                           problem_.rule, episodes, most_choices_});
    };
    run_cores(short_steps_);
    run_cores(steps_);
    device_.wait();
    const double kernel_s = clock.seconds();
    measured_.kernel_s += kernel_s;
    if (problem_.log.multi_agent()) return;

    using Merger = gpu::MergeTables<Arithmetic>;
    for_each_block(
        device_, {entries_, Merger::kMaxThreads, Merger::kTile * sizeof(typename Merger::Sum)},
        Merger{results_, weights_, total_weights_, table_, static_cast<int>(cores_.size())});
    device_.wait();
    measured_.aggregate_s += clock.seconds() - kernel_s;
  }

  [[nodiscard]] std::vector<Word> agents_tables() const {
    const std::vector<Word> results = results_.download();
    std::vector<Word> table;
    for (std::size_t agent = 0; agent < cores_.size(); ++agent) {
      for (Id entry = 0; entry < problem_.chunks[agent].pairs; ++entry) {
        table.push_back(results[entry * cores_.size() + agent]);
      }
    }
    return table;
  }

  const Problem& problem_;
  device::Device& device_;
  std::size_t entries_;  // Of the largest table.
  std::uint32_t most_choices_;
  device::BlockGrid grid_;
  Buffer<Word> table_;
  Buffer<Word> results_;
  Buffer<gpu::Core> cores_;
  Buffer<ShortStep> short_steps_;  // One of these two is empty.
  Buffer<Step> steps_;
  Buffer<std::uint32_t> weights_;
  Buffer<std::uint32_t> total_weights_;
};

}  // namespace

std::unique_ptr<Backend> make_gpu_backend(const Problem& problem, device::Device& device) {
  return std::make_unique<GpuBackend>(problem, device);
}

}  // namespace wireloom::tabular
