#pragma once

#include <cstddef>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "wireloom/device/device.h"
#include "wireloom/device/portable.h"

namespace wireloom::device {

/// An array in a device's memory. The device must outlive it.
template <typename Value>
class Buffer {
  static_assert(std::is_trivially_copyable_v<Value>);

 public:
  Buffer() = default;

  /// Holds rubbish until it is written. `what` names it if memory runs out, as in "the synapses".
  Buffer(Device& device, std::size_t size, const char* what) : device_(&device) {
    if (size > 0) values_ = {static_cast<Value*>(device.allocate(bytes(size), what)), size};
  }

  Buffer(Device& device, std::span<const Value> values, const char* what)
      : Buffer(device, values.size(), what) {
    upload(values);
  }

  Buffer(Buffer&& other) noexcept { *this = std::move(other); }
  Buffer& operator=(Buffer&& other) noexcept {
    std::swap(device_, other.device_);
    std::swap(values_, other.values_);
    return *this;
  }
  ~Buffer() {
    if (size() > 0) device_->release(values_.address(), bytes(size()));
  }

  [[nodiscard]] std::size_t size() const { return values_.size(); }
  [[nodiscard]] Span<Value> span() { return values_; }
  [[nodiscard]] Span<const Value> span() const { return values_; }
  operator Span<Value>() { return values_; }
  operator Span<const Value>() const { return values_; }

  void upload(std::span<const Value> from, std::size_t first = 0) {
    if (!from.empty()) device_->upload(address(first, from.size()), from.data(), from.size_bytes());
  }

  void download(std::span<Value> to, std::size_t first = 0) const {
    if (!to.empty()) device_->download(to.data(), address(first, to.size()), to.size_bytes());
  }

  [[nodiscard]] std::vector<Value> download() const {
    std::vector<Value> values(size());
    download(values);
    return values;
  }

  [[nodiscard]] Value read(std::size_t index) const {
    Value value{};
    download({&value, 1}, index);
    return value;
  }

  void copy_from(Span<const Value> from, std::size_t first = 0) {
    if (from.empty()) return;
    device_->copy(address(first, from.size()), from.address(), bytes(from.size()));
  }

  /// Sets every byte to zero.
  void clear() {
    if (size() > 0) device_->clear(values_.address(), bytes(size()));
  }

 private:
  static std::size_t bytes(std::size_t count) { return count * sizeof(Value); }
  [[nodiscard]] Value* address(std::size_t first, std::size_t count) const {
    return values_.part(first, count).address();
  }

  Device* device_ = nullptr;
  Span<Value> values_;
};

}  // namespace wireloom::device
