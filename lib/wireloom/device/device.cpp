#include "wireloom/device/device.h"

#include <fmt/format.h>

#include <cstdlib>

#include "wireloom/base/error.h"
#include "wireloom/base/features.h"
#include "wireloom/base/numbers.h"
#include "wireloom/base/resources.h"
#include "wireloom/device/emulated_device.h"

namespace wireloom::device {

std::unique_ptr<Device> open(Kind kind) {
  if (kind == Kind::kCpu) return nullptr;
  if (kind == Kind::kEmulated) {
    return std::make_unique<EmulatedDevice>(static_cast<std::size_t>(available_memory_bytes()));
  }
#if WIRELOOM_HAVE_CUDA
  return detail::open_cuda(local_rank());
#else
  throw SystemError("no usable GPU: this build has no CUDA; build again with nvcc on the PATH");
#endif
}

int local_rank() {
  // mpirun inside a Slurm job leaves Slurm's variable at 0 for every rank, so that comes last.
  for (const char* name : {"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "SLURM_LOCALID"}) {
    const char* text = std::getenv(name);
    const std::optional<int> rank = text == nullptr ? std::nullopt : parse_number<int>(text);
    if (rank && *rank >= 0) return *rank;
  }
  return 0;
}

void detail::throw_out_of_memory(const Device& device, std::size_t bytes, const char* what) {
  throw SystemError(fmt::format("out of device memory: {:.1f} MB for {}, but {} has {:.1f} MB free",
                                bytes / 1e6, what, device.name(), device.free_bytes() / 1e6));
}

}  // namespace wireloom::device
