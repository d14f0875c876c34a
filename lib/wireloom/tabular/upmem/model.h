#pragma once

#include <vector>

#include "wireloom/base/json.h"
#include "wireloom/tabular/upmem/machine.h"
#include "wireloom/tabular/upmem/timing.h"

namespace wireloom::tabular::upmem {

/// What the kernel did, over all tasklets.
struct Operations {
  std::uint64_t updates = 0;
  std::uint64_t instructions = 0;  ///< With those inside the next four.
  std::uint64_t multiplies = 0;
  std::uint64_t divides = 0;
  std::uint64_t routines = 0;  ///< Calls for floating-point and 64-bit arithmetic.
  std::uint64_t dma_transfers = 0;
  std::uint64_t dma_bytes = 0;
  std::uint64_t dma_cycles = 0;

  void add(const Operations& other);
};

/// DPUs on the host: each has its memories, runs the real kernel within them, and is charged for
/// what that does. A breach of the hardware's rules is a logic_error.
class ModelMachine final : public Machine {
 public:
  ModelMachine(const Layout& layout, const Parameters& parameters, int threads,
               Monitor& monitor = Monitor::silent());

  void broadcast(std::uint32_t offset, std::span<const std::byte> bytes) override;
  void push(std::uint32_t offset, std::span<std::byte> image) override;
  void pull(std::uint32_t offset, std::span<std::byte> image) override;
  void launch(const DpuArguments& arguments) override;
  [[nodiscard]] std::uint64_t cycles() const override { return cycles_; }

  /// The modelled times of what has run so far.
  [[nodiscard]] Phases phases(Profile profile, const Problem& problem) const;

  [[nodiscard]] const Operations& operations() const { return operations_; }
  [[nodiscard]] Json counts() const;

 private:
  std::span<std::byte> mram(std::uint32_t dpu);
  void charge_sending(std::size_t bytes_per_dpu);

  Layout layout_;
  Parameters parameters_;
  int threads_;
  Monitor& monitor_;
  std::vector<std::byte> memories_;
  Operations operations_;
  Phases tuned_;
  std::uint64_t cycles_ = 0;
  std::uint64_t busiest_updates_ = 0;
  std::uint64_t bytes_to_dpus_ = 0;
  std::uint64_t bytes_from_dpus_ = 0;
  std::uint32_t launches_ = 0;
};

}  // namespace wireloom::tabular::upmem
