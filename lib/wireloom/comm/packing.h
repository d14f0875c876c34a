#pragma once

#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "wireloom/base/error.h"

// The ranks run one program on one kind of machine, so values travel as they lie in memory.

namespace wireloom::comm {

template <typename Value>
concept Plain = std::is_trivially_copyable_v<Value>;

/// Appends values to `bytes`.
struct Packer {
  std::string bytes;

  template <Plain Value>
  void operator()(const Value& value) {
    bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
  }
  template <Plain Value>
  void operator()(const std::vector<Value>& values) {
    (*this)(values.size());
    bytes.append(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(Value));
  }
};

/// Fills values from the front of `bytes`, in the order in which they were packed.
struct Unpacker {
  std::string_view bytes;

  template <Plain Value>
  void operator()(Value& value) {
    take(sizeof value).copy(reinterpret_cast<char*>(&value), sizeof value);
  }
  template <Plain Value>
  void operator()(std::vector<Value>& values) {
    std::size_t count = 0;
    (*this)(count);
    const std::string_view own = take(count * sizeof(Value));
    values.resize(own.size() / sizeof(Value));
    own.copy(reinterpret_cast<char*>(values.data()), own.size());
  }

  std::string_view take(std::size_t count) {
    if (bytes.size() < count) throw UsageError("the ranks were given different jobs");
    const std::string_view front = bytes.substr(0, count);
    bytes.remove_prefix(count);
    return front;
  }
};

}  // namespace wireloom::comm
