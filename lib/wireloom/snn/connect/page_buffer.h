#pragma once

#include <cstddef>
#include <memory>

namespace wireloom::snn {

/// Zeroed bytes on a cache line. Large ones lie on huge pages where the system has them, and go
/// back to the system when they are freed.
class PageBuffer {
 public:
  PageBuffer() = default;
  explicit PageBuffer(std::size_t bytes);

  template <typename Value = std::byte>
  [[nodiscard]] Value* data() const {
    return static_cast<Value*>(bytes_.get());
  }
  [[nodiscard]] std::size_t size() const { return bytes_.get_deleter().size; }

 private:
  struct Release {
    std::size_t size;
    void operator()(void* bytes) const;
  };

  std::unique_ptr<void, Release> bytes_{nullptr, Release{0}};
};

}  // namespace wireloom::snn
