#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

namespace wireloom::device {

/// The values of --device. kEmulated runs what kCuda runs, slowly, on the host.
enum class Kind : std::uint8_t { kCpu, kCuda, kEmulated };

/// One queue of work on a GPU or on its stand-in; see buffer.h and launch.h. Copies and launches
/// take effect in the order given. One thread at a time may use it, and every failure is a
/// SystemError.
class Device {
 public:
  virtual ~Device() = default;

  /// kCuda or kEmulated.
  [[nodiscard]] virtual Kind kind() const = 0;
  [[nodiscard]] virtual std::string name() const = 0;
  [[nodiscard]] virtual std::size_t free_bytes() const = 0;

  /// Whether a launch may have many threads that find no work, as on a card.
  [[nodiscard]] virtual bool takes_wide_grids() const { return true; }

  /// `what` names the memory in the error when there is too little.
  virtual void* allocate(std::size_t bytes, const char* what) = 0;
  virtual void release(void* memory, std::size_t bytes) noexcept = 0;

  /// The host's memory is free again when these return, so they wait for earlier work.
  virtual void upload(void* to, const void* from, std::size_t bytes) = 0;
  virtual void download(void* to, const void* from, std::size_t bytes) = 0;
  virtual void copy(void* to, const void* from, std::size_t bytes) = 0;
  virtual void clear(void* memory, std::size_t bytes) = 0;
  virtual void wait() = 0;
};

/// Null for kCpu. For kCuda, the ranks of one machine take its GPUs in turn. Throws a SystemError
/// if there is no usable GPU, or the build has no CUDA.
std::unique_ptr<Device> open(Kind kind);

/// The rank among this machine's processes that mpirun or srun gave, else 0.
int local_rank();

namespace detail {
std::unique_ptr<Device> open_cuda(int rank);
[[noreturn]] void throw_out_of_memory(const Device& device, std::size_t bytes, const char* what);
}  // namespace detail

}  // namespace wireloom::device
