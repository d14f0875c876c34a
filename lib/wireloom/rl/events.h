#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace wireloom::rl {

/// A file that grows while others read it.
class LogFile {
 public:
  /// Creates it, or keeps its first `kept` bytes.
  LogFile(std::string path, std::uint64_t kept);
  LogFile(const LogFile&) = delete;
  LogFile& operator=(const LogFile&) = delete;
  ~LogFile();

  void append(std::string_view bytes);
  [[nodiscard]] std::uint64_t size() const { return size_; }

 private:
  std::string path_;
  int descriptor_;
  std::uint64_t size_ = 0;
};

struct Scalar {
  std::string tag;
  double value;
};

struct GreyImage {
  int width = 0;
  int height = 0;
  std::vector<std::uint8_t> pixels;  ///< From the top row down.
};

/// One record of a TensorBoard event file.
std::string scalar_record(double wall_time_s, std::uint64_t step, std::span<const Scalar> scalars);

/// A new TensorBoard event file in `folder`, which it makes if need be.
class EventFile {
 public:
  /// It voids what earlier files there hold from `first_step` on.
  EventFile(const std::string& folder, std::uint64_t first_step);

  void add(std::uint64_t step, std::span<const Scalar> scalars);
  void add(std::uint64_t step, const std::string& tag, const GreyImage& image);

 private:
  LogFile file_;
};

/// With its parents.
void make_folder(const std::string& path);

}  // namespace wireloom::rl
