#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "wireloom/base/run_files.h"

namespace wireloom {

/// The type of an array's elements, as NumPy spells it: {'f', 4} is float32.
struct NpyType {
  char kind = 'f';  ///< 'f', 'i', 'u' or 'b'
  int bytes = 4;

  [[nodiscard]] bool is_integer() const { return kind != 'f'; }
  [[nodiscard]] std::string name() const;
  bool operator==(const NpyType&) const = default;
};

/// One array of an npz file, read from front to back in rows, however it was stored. Its archive
/// must outlive it. Reading the last element also checks the array's checksum.
class NpyArray {
 public:
  NpyArray(NpyArray&&) noexcept;
  ~NpyArray();

  [[nodiscard]] NpyType type() const;
  [[nodiscard]] const std::vector<std::uint64_t>& shape() const;
  [[nodiscard]] std::uint64_t size() const;  ///< Elements in all.

  /// The next `count` elements in the array's own type and this machine's byte order.
  void read_raw(void* out, std::size_t count);

  /// The next elements, converted. Integers need an array of integers.
  void read(std::span<double> out);
  void read(std::span<std::int64_t> out);

  /// Throws an InputError that names the file and the array.
  [[noreturn]] void fail(std::string_view message) const;

 private:
  friend class NpzReader;
  struct Impl;
  explicit NpyArray(std::unique_ptr<Impl> impl);
  std::unique_ptr<Impl> impl_;
};

/// A zip of .npy arrays, as numpy.savez and numpy.savez_compressed write it. Not thread-safe.
/// Shapes are checked against the size of the file before anything trusts them.
class NpzReader {
 public:
  explicit NpzReader(const std::string& path, FileKind kind = FileKind::kOther);
  static NpzReader from_bytes(std::string name, std::string bytes);
  NpzReader(NpzReader&&) noexcept;
  ~NpzReader();

  [[nodiscard]] const std::string& name() const;
  [[nodiscard]] bool has(std::string_view array) const;
  [[nodiscard]] std::vector<std::string> arrays() const;

  /// Throws an InputError if it is missing. Several arrays can be open at once.
  [[nodiscard]] NpyArray open(std::string_view array) const;

  /// A hash of the arrays' names, sizes and checksums, which tells files apart without reading
  /// them.
  [[nodiscard]] std::string fingerprint() const;

 private:
  struct Impl;
  explicit NpzReader(std::unique_ptr<Impl> impl);
  std::unique_ptr<Impl> impl_;
};

/// An array to write, in C order.
struct NpyView {
  std::string name;
  NpyType type;
  std::vector<std::uint64_t> shape;
  const void* data = nullptr;
};

/// The file appears whole or not at all, and its bytes depend only on the arrays.
void write_npz(const std::string& path, std::span<const NpyView> arrays, bool compress = false);

}  // namespace wireloom
