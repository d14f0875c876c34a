#include "wireloom/tabular/upmem/model.h"

#include <cstring>
#include <stdexcept>

#include "wireloom/base/threads.h"

namespace wireloom::tabular::upmem {
namespace {

constexpr std::byte kJunk{0xA5};

std::byte* checked_mram(std::span<std::byte> mram, std::size_t offset, std::size_t bytes) {
  if (offset % 8 != 0 || bytes % 8 != 0 || bytes == 0 || offset + bytes > mram.size()) {
    throw std::logic_error("a transfer breaks the rules of MRAM");
  }
  return mram.data() + offset;
}

/// A tasklet's way to MRAM, and its accounts.
struct DpuPort {
  const Parameters& parameters;
  std::span<std::byte> mram;
  std::span<std::byte> wram;
  Operations done{};

  std::byte* start_dma(std::uint32_t offset, const void* near, std::uint32_t bytes,
                       std::uint32_t cycles) {
    const std::size_t place = static_cast<const std::byte*>(near) - wram.data();
    if (bytes > kDpuMaxDmaBytes || place % 8 != 0 || place > wram.size() ||
        place + bytes > wram.size()) {
      throw std::logic_error("a transfer breaks the rules of WRAM");
    }
    ++done.dma_transfers;
    done.dma_bytes += bytes;
    done.dma_cycles += cycles + bytes / 2;
    done.instructions += parameters.dma_instructions;
    return checked_mram(mram, offset, bytes);
  }
};

inline void dpu_read(DpuPort* port, std::uint32_t offset, void* wram, std::uint32_t bytes) {
  std::memcpy(wram, port->start_dma(offset, wram, bytes, port->parameters.dma_read_cycles), bytes);
}

inline void dpu_write(DpuPort* port, const void* wram, std::uint32_t offset, std::uint32_t bytes) {
  std::memcpy(port->start_dma(offset, wram, bytes, port->parameters.dma_write_cycles), wram, bytes);
}

inline void dpu_count(DpuPort* port, std::uint32_t instructions) {
  port->done.instructions += instructions;
}
inline void dpu_count_update(DpuPort* port) { ++port->done.updates; }

inline void dpu_count_routine(DpuPort* port, std::uint32_t instructions) {
  ++port->done.routines;
  dpu_count(port, instructions);
}

// The DPU multiplies and divides a bit at a time.
inline int bits(std::uint32_t value) { return std::bit_width(value | 1U); }

inline void dpu_count_multiply(DpuPort* port, std::uint32_t a, std::uint32_t b) {
  ++port->done.multiplies;
  dpu_count(port, 9 + bits(std::min(a, b)));
}

inline void dpu_count_divide(DpuPort* port, std::uint32_t dividend, std::uint32_t divisor) {
  ++port->done.divides;
  dpu_count(port, 10 + std::max(0, bits(dividend) - bits(divisor) + 1));
}

#include "wireloom/tabular/upmem/kernel.h"

struct DpuRun {
  Operations done;
  std::uint64_t cycles = 0;
  std::uint64_t busiest_updates = 0;
};

// A tasklet waits for its own transfers, the pipeline takes an instruction a cycle, and the DMA
// engine serves one transfer at a time. The worst of the three sets the time.
[[gnu::flatten]] DpuRun run_dpu(const Parameters& parameters, const DpuArguments arguments,
                                std::span<std::byte> mram, std::span<std::byte> wram) {
  DpuRun run;
  for (std::uint32_t tasklet = 0; tasklet < arguments.tasklets; ++tasklet) {
    DpuPort port{parameters, mram, wram};
    dpu_run_tasklet(&port, &arguments, tasklet, wram.data());
    const Operations own = port.done;
    run.cycles = std::max(run.cycles, parameters.issue_cycles * own.instructions + own.dma_cycles);
    run.busiest_updates = std::max(run.busiest_updates, own.updates);
    run.done.add(own);
  }
  run.cycles = std::max({run.cycles, run.done.instructions, run.done.dma_cycles});
  return run;
}

}  // namespace

void Operations::add(const Operations& other) {
  updates += other.updates;
  instructions += other.instructions;
  multiplies += other.multiplies;
  divides += other.divides;
  routines += other.routines;
  dma_transfers += other.dma_transfers;
  dma_bytes += other.dma_bytes;
  dma_cycles += other.dma_cycles;
}

ModelMachine::ModelMachine(const Layout& layout, const Parameters& parameters, int threads,
                           Monitor& monitor)
    : layout_(layout),
      parameters_(parameters),
      threads_(threads),
      monitor_(monitor),
      memories_(std::size_t{layout.dpus} * layout.mram_bytes, kJunk) {}

std::span<std::byte> ModelMachine::mram(std::uint32_t dpu) {
  return std::span(memories_).subspan(std::size_t{dpu} * layout_.mram_bytes, layout_.mram_bytes);
}

void ModelMachine::charge_sending(std::size_t bytes_per_dpu) {
  bytes_to_dpus_ += bytes_per_dpu * layout_.dpus;
  (launches_ == 0 ? tuned_.load_s : tuned_.sync_s) +=
      transfer_seconds(parameters_, true, bytes_per_dpu, layout_.dpus);
}

void ModelMachine::broadcast(std::uint32_t offset, std::span<const std::byte> bytes) {
  for (std::uint32_t dpu = 0; dpu < layout_.dpus; ++dpu) {
    std::ranges::copy(bytes, checked_mram(mram(dpu), offset, bytes.size()));
  }
  charge_sending(bytes.size());
}

void ModelMachine::push(std::uint32_t offset, std::span<std::byte> image) {
  const std::size_t bytes = image.size() / layout_.dpus;
  for (std::uint32_t dpu = 0; dpu < layout_.dpus; ++dpu) {
    std::memcpy(checked_mram(mram(dpu), offset, bytes), &image[dpu * bytes], bytes);
  }
  charge_sending(bytes);
}

void ModelMachine::pull(std::uint32_t offset, std::span<std::byte> image) {
  const std::size_t bytes = image.size() / layout_.dpus;
  for (std::uint32_t dpu = 0; dpu < layout_.dpus; ++dpu) {
    std::memcpy(&image[dpu * bytes], checked_mram(mram(dpu), offset, bytes), bytes);
  }
  bytes_from_dpus_ += image.size();
  tuned_.sync_s += tuned_.retrieve_s;  // That was not the last round after all.
  tuned_.retrieve_s = transfer_seconds(parameters_, false, bytes, layout_.dpus);
}

void ModelMachine::launch(const DpuArguments& arguments) {
  std::vector<DpuRun> runs(layout_.dpus);
  std::vector<std::vector<std::byte>> wrams(threads_);
  const Stopwatch clock;
  parallel_for(layout_.dpus, threads_, [&](std::size_t dpu, int worker) {
    wrams[worker].resize(kDpuArenaBytes, kJunk);
    // A long launch that is told to stop lets its remaining DPUs hand back the table they got.
    DpuArguments own = arguments;
    if (monitor_.stop_requested() && clock.seconds() > 2) own.episodes = 0;
    runs[dpu] = run_dpu(parameters_, own, mram(dpu), wrams[worker]);
  });
  for (const DpuRun& run : runs) operations_.add(run.done);
  const std::uint64_t cycles = std::ranges::max(runs, {}, &DpuRun::cycles).cycles;
  cycles_ += cycles;
  busiest_updates_ += std::ranges::max(runs, {}, &DpuRun::busiest_updates).busiest_updates;
  tuned_.kernel_s += cycles / parameters_.clock_hz + parameters_.launch_s;
  ++launches_;
}

Phases ModelMachine::phases(Profile profile, const Problem& problem) const {
  if (profile == Profile::kSwiftRl) {
    return swiftrl_phases(parameters_, describe_workload(problem), busiest_updates_);
  }
  Phases phases = tuned_;
  phases.aggregate_s = 1.0 * bytes_from_dpus_ / sizeof(Word) / parameters_.merged_entries_per_s;
  return phases;
}

Json ModelMachine::counts() const {
  return Json::object({{"updates", operations_.updates},
                       {"instructions", operations_.instructions},
                       {"multiplies", operations_.multiplies},
                       {"divides", operations_.divides},
                       {"arithmetic_routines", operations_.routines},
                       {"dma_transfers", operations_.dma_transfers},
                       {"dma_bytes", operations_.dma_bytes},
                       {"launches", launches_},
                       {"bytes_to_dpus", bytes_to_dpus_},
                       {"bytes_from_dpus", bytes_from_dpus_},
                       {"mram_bytes_per_dpu", layout_.mram_bytes}});
}

}  // namespace wireloom::tabular::upmem
