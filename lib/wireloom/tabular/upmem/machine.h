#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "wireloom/tabular/backend.h"
#include "wireloom/tabular/upmem/protocol.h"

namespace wireloom::tabular::upmem {

/// A set of DPUs with the program loaded: real ones, or the model's. Offsets are into free MRAM,
/// and an `image` is one equal part for each DPU.
class Machine {
 public:
  virtual ~Machine() = default;

  virtual void broadcast(std::uint32_t offset, std::span<const std::byte> bytes) = 0;
  virtual void push(std::uint32_t offset, std::span<std::byte> image) = 0;
  virtual void pull(std::uint32_t offset, std::span<std::byte> image) = 0;
  virtual void launch(const DpuArguments& arguments) = 0;

  /// The slowest DPU's, added up over the launches.
  [[nodiscard]] virtual std::uint64_t cycles() const = 0;
};

/// DPUs from the UPMEM SDK. Throws a SystemError if they cannot be had, or the build has no SDK.
std::unique_ptr<Machine> open_hardware(std::uint32_t dpus);

/// How cores are dealt to DPUs, one for each tasklet, and where things lie in their memories.
struct Layout {
  std::uint32_t dpus;
  DpuArguments arguments;
  std::uint32_t mram_bytes;
};

/// `tasklets` 0 spreads the cores as thinly as `most_dpus` allow. Throws a UsageError if the cores,
/// a table or a chunk do not fit.
Layout plan_layout(const Problem& problem, std::uint32_t most_dpus, std::uint32_t tasklets);

/// The host's side of the four phases. Borrows `machine`.
std::unique_ptr<Backend> make_host(const Problem& problem, const Layout& layout, Machine& machine,
                                   int threads);

}  // namespace wireloom::tabular::upmem
