#pragma once

#include <cstddef>
#include <cstdint>
#include <map>

#include "wireloom/device/device.h"

namespace wireloom::device {

/// Each index below a count once, in an order that follows from a key.
class ShuffledOrder {
 public:
  ShuffledOrder(std::size_t count, std::uint64_t key);

  std::size_t next() {
    index_ += stride_;
    if (index_ >= count_) index_ -= count_;
    return index_;
  }

 private:
  std::size_t count_;
  std::size_t stride_ = 0;
  std::size_t index_ = 0;
};

/// The stand-in for a GPU. It runs blocks and threads one after another, in another order at every
/// launch, fills new memory with NaNs, and refuses copies that a GPU would refuse.
class EmulatedDevice final : public Device {
 public:
  explicit EmulatedDevice(std::size_t memory_bytes, std::uint64_t seed = 0)
      : free_bytes_(memory_bytes), key_(seed) {}

  [[nodiscard]] Kind kind() const override { return Kind::kEmulated; }
  [[nodiscard]] std::string name() const override { return "the emulated grid"; }
  [[nodiscard]] std::size_t free_bytes() const override { return free_bytes_; }

  /// Idle threads cost time here, so a card's grids are only for a test that asks for them.
  [[nodiscard]] bool takes_wide_grids() const override { return wide_grids_; }
  void use_wide_grids() { wide_grids_ = true; }

  void* allocate(std::size_t bytes, const char* what) override;
  void release(void* memory, std::size_t bytes) noexcept override;
  void upload(void* to, const void* from, std::size_t bytes) override;
  void download(void* to, const void* from, std::size_t bytes) override;
  void copy(void* to, const void* from, std::size_t bytes) override;
  void clear(void* memory, std::size_t bytes) override;
  void wait() override {}

  /// A new one at each call.
  std::uint64_t next_key();

 private:
  void require_owned(const void* memory, std::size_t bytes) const;

  std::size_t free_bytes_;
  bool wide_grids_ = false;
  std::uint64_t key_;
  std::map<std::uintptr_t, std::size_t> allocations_;
};

}  // namespace wireloom::device
