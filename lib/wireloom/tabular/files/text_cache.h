#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>
#include <vector>

namespace wireloom::tabular {

/// Remembers what short texts stand for. A log repeats a few cells millions of times, and this
/// finds them without a loop over their bytes, whose end the processor cannot predict.
template <typename Value>
class TextCache {
 public:
  /// `work_out()` gives the value of a text that is not remembered.
  template <typename WorkOut>
  Value get(std::string_view text, const WorkOut& work_out) {
    const std::size_t size = text.size();
    if (size == 0 || size > 8) return work_out();
    const std::uint64_t bytes = size < 4
                                    ? ends<std::uint8_t>(text) << 8U | std::uint8_t(text[size / 2])
                                    : ends<std::uint32_t>(text);
    Entry& entry = entries_[(bytes + size) * 0x9E3779B97F4A7C15 >> (64 - kBits)];
    if (entry.bytes != bytes || entry.size != size) entry = {bytes, size, work_out()};
    return entry.value;
  }

 private:
  static constexpr unsigned kBits = 13;

  struct Entry {
    std::uint64_t bytes = 0;
    std::size_t size = 0;
    Value value{};
  };

  // The first and last few bytes, which may overlap.
  template <typename Piece>
  static std::uint64_t ends(std::string_view text) {
    Piece first = 0;
    Piece last = 0;
    std::memcpy(&first, &text.front(), sizeof first);
    std::memcpy(&last, text.data() + text.size() - sizeof last, sizeof last);
    return std::uint64_t{first} << (8 * sizeof last) | last;
  }

  std::vector<Entry> entries_ = std::vector<Entry>(1U << kBits);
};

}  // namespace wireloom::tabular
