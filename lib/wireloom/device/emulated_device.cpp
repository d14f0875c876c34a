#include "wireloom/device/emulated_device.h"

#include <fmt/format.h>

#include <cstring>
#include <new>
#include <numeric>
#include <stdexcept>

#include "wireloom/base/random.h"
#include "wireloom/device/portable.h"

namespace wireloom::device {
namespace {
constexpr std::align_val_t kAlignment{256};  // As cudaMalloc's.
}

void detail::throw_bad_access(std::size_t end, std::size_t size) {
  if (end <= size) throw std::logic_error("host code looked into device memory");
  throw std::logic_error(fmt::format("an access up to {} in device memory of {}", end, size));
}

ShuffledOrder::ShuffledOrder(std::size_t count, std::uint64_t key) : count_(count) {
  if (count < 2) return;
  index_ = mix_bits(key, 0U) % count;
  stride_ = mix_bits(key, 1U) % count;
  while (std::gcd(stride_, count) != 1) ++stride_;  // count - 1 ends it at the latest.
}

void* EmulatedDevice::allocate(std::size_t bytes, const char* what) {
  if (bytes > free_bytes_) detail::throw_out_of_memory(*this, bytes, what);
  void* memory = ::operator new(bytes, kAlignment);
  std::memset(memory, 0xFF, bytes);
  allocations_[reinterpret_cast<std::uintptr_t>(memory)] = bytes;
  free_bytes_ -= bytes;
  return memory;
}

void EmulatedDevice::release(void* memory, std::size_t bytes) noexcept {
  allocations_.erase(reinterpret_cast<std::uintptr_t>(memory));
  free_bytes_ += bytes;
  ::operator delete(memory, kAlignment);
}

void EmulatedDevice::upload(void* to, const void* from, std::size_t bytes) {
  require_owned(to, bytes);
  std::memcpy(to, from, bytes);
}

void EmulatedDevice::download(void* to, const void* from, std::size_t bytes) {
  require_owned(from, bytes);
  std::memcpy(to, from, bytes);
}

void EmulatedDevice::copy(void* to, const void* from, std::size_t bytes) {
  require_owned(from, bytes);
  upload(to, from, bytes);
}

void EmulatedDevice::clear(void* memory, std::size_t bytes) {
  require_owned(memory, bytes);
  std::memset(memory, 0, bytes);
}

std::uint64_t EmulatedDevice::next_key() { return key_ = mix_bits(key_); }

void EmulatedDevice::require_owned(const void* memory, std::size_t bytes) const {
  const auto address = reinterpret_cast<std::uintptr_t>(memory);
  const auto next = allocations_.upper_bound(address);
  if (next == allocations_.begin() ||
      address + bytes > std::prev(next)->first + std::prev(next)->second) {
    throw std::logic_error("a copy reaches outside device memory");
  }
}

}  // namespace wireloom::device
