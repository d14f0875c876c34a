#pragma once

// A kernel is a struct of Spans and numbers with a const WIRELOOM_HOST_DEVICE call operator, in a
// header. A .cu file beside it names it in a macro of launch.cuh, which compiles it for the GPU.

#include <algorithm>
#include <cstddef>
#include <stdexcept>
#include <type_traits>
#include <vector>

#include "wireloom/base/features.h"
#include "wireloom/device/block.h"
#include "wireloom/device/device.h"
#include "wireloom/device/emulated_device.h"

namespace wireloom::device {

struct BlockGrid {
  std::size_t blocks = 0;
  int threads = 256;
  std::size_t shared_bytes = 0;
};

namespace detail {

template <typename Body>
void launch_on_cuda(Device& device, std::size_t count, const Body& body);
template <typename Body>
void launch_blocks_on_cuda(Device& device, BlockGrid grid, const Body& body);

template <typename Body>
constexpr bool kFitsALaunch = std::is_trivially_copyable_v<Body> && sizeof(Body) <= 4000;

/// A body's own kMaxThreads bounds its blocks, which leaves each thread more registers.
template <typename Body, typename = void>
inline constexpr int kMaxThreadsOf = kMaxBlockThreads;
template <typename Body>
inline constexpr int kMaxThreadsOf<Body, std::void_t<decltype(Body::kMaxThreads)>> =
    Body::kMaxThreads;

template <typename Step>
void emulate(Device& device, std::size_t count, const Step& step) {
  struct Inside {
    Inside() { in_emulated_kernel = true; }
    ~Inside() { in_emulated_kernel = false; }
  } const inside;
  ShuffledOrder order(count, static_cast<EmulatedDevice&>(device).next_key());
  for (std::size_t turn = 0; turn < count; ++turn) step(order.next());
}

}  // namespace detail

/// Queues `body(index)` for each index below `count`, in any order.
template <typename Body>
void for_each(Device& device, std::size_t count, const Body& body) {
  static_assert(detail::kFitsALaunch<Body>);
  if (count == 0) return;
#if WIRELOOM_HAVE_CUDA
  if (device.kind() == Kind::kCuda) return detail::launch_on_cuda(device, count, body);
#endif
  detail::emulate(device, count, body);
}

/// Queues `body(Block&)` for each block of the grid, in any order.
template <typename Body>
void for_each_block(Device& device, BlockGrid grid, const Body& body) {
  static_assert(detail::kFitsALaunch<Body>);
  if (grid.threads < 1 || grid.threads > detail::kMaxThreadsOf<Body> ||
      grid.shared_bytes > kMaxSharedBytes || grid.blocks > INT32_MAX) {
    throw std::logic_error("a launch asks for more than a GPU has");
  }
  if (grid.blocks == 0) return;
#if WIRELOOM_HAVE_CUDA
  if (device.kind() == Kind::kCuda) return detail::launch_blocks_on_cuda(device, grid, body);
#endif
  std::vector<std::byte> shared(grid.shared_bytes);
  detail::emulate(device, grid.blocks, [&](std::size_t index) {
    std::fill(shared.begin(), shared.end(), std::byte{0xFF});
    Block block(index, grid.threads, {shared.data(), shared.size()},
                static_cast<EmulatedDevice&>(device).next_key());
    body(block);
  });
}

}  // namespace wireloom::device
