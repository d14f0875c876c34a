#pragma once

#include <cuda_runtime.h>

#include "wireloom/device/launch.h"

namespace wireloom::device::detail {

/// Makes the device's GPU the calling thread's, and gives its queue.
cudaStream_t enter(Device& device);

/// Throws a SystemError that names `action` unless `status` is success.
void check(cudaError_t status, const char* action);

constexpr int kThreadsOfPlainLaunch = 256;

template <typename Body>
__global__ void __launch_bounds__(kThreadsOfPlainLaunch) run_each(std::size_t count, Body body) {
  const std::size_t index = std::size_t{blockIdx.x} * kThreadsOfPlainLaunch + threadIdx.x;
  if (index < count) body(index);
}

// The bound keeps the compiler from using more registers than a block of that size can have.
template <typename Body>
__global__ void __launch_bounds__(kMaxThreadsOf<Body>) run_blocks(std::size_t bytes, Body body) {
  extern __shared__ __align__(16) std::byte shared_memory[];
  Block block(blockIdx.x, static_cast<int>(blockDim.x), {shared_memory, bytes}, 0);
  body(block);
}

template <typename Body>
void launch_on_cuda(Device& device, std::size_t count, const Body& body) {
  const auto blocks = static_cast<unsigned>((count - 1) / kThreadsOfPlainLaunch + 1);
  run_each<<<blocks, kThreadsOfPlainLaunch, 0, enter(device)>>>(count, body);
  check(cudaGetLastError(), "launching a kernel");
}

template <typename Body>
void launch_blocks_on_cuda(Device& device, BlockGrid grid, const Body& body) {
  const auto blocks = static_cast<unsigned>(grid.blocks);
  run_blocks<<<blocks, grid.threads, grid.shared_bytes, enter(device)>>>(grid.shared_bytes, body);
  check(cudaGetLastError(), "launching a kernel");
}

}  // namespace wireloom::device::detail

/// Compiles a body of for_each() for the GPU. Use it outside any namespace.
#define WIRELOOM_CUDA_KERNEL(...)                                                                \
  template void wireloom::device::detail::launch_on_cuda(wireloom::device::Device&, std::size_t, \
                                                         const __VA_ARGS__&)

/// The same for a body of for_each_block().
#define WIRELOOM_CUDA_BLOCK_KERNEL(...)                          \
  template void wireloom::device::detail::launch_blocks_on_cuda( \
      wireloom::device::Device&, wireloom::device::BlockGrid, const __VA_ARGS__&)
