#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

// The JSON that Circuit Training's client sends and expects. Nothing separates two messages.

namespace wireloom::plcserver {

/// One argument of a call. The accessors throw a UsageError if it is of another kind.
struct Argument {
  enum class Kind : std::uint8_t { kOther, kBoolean, kNumber, kText, kList };

  Kind kind = Kind::kOther;
  double number = 0;  ///< 0 or 1 for a boolean.
  std::string string;
  std::vector<Argument> items;

  [[nodiscard]] bool boolean() const;
  [[nodiscard]] double real(double min = -1e12, double max = 1e12) const;
  [[nodiscard]] std::int64_t integer(std::int64_t min = INT64_MIN / 2,
                                     std::int64_t max = INT64_MAX / 2) const;
  [[nodiscard]] const std::string& text() const;
  [[nodiscard]] std::span<const Argument> list() const;
};

struct Request {
  std::string name;
  std::vector<Argument> arguments;
  std::string fault;  ///< If not empty, why this is no call. Later requests are unharmed.
};

/// Cuts a stream of bytes into requests.
class RequestReader {
 public:
  static constexpr std::size_t kMaxBytes = std::size_t{64} << 20U;
  static constexpr int kMaxDepth = 100;

  void add(std::string_view bytes) { pending_ += bytes; }

  /// Nothing until a request is whole. Throws an InputError once the bytes cannot be JSON, after
  /// which the start of the next request is unknown.
  std::optional<Request> next();

 private:
  bool scan_to_end_of_object();

  std::string pending_;
  std::size_t start_ = 0;  // Of the request being scanned.
  std::size_t scanned_ = 0;
  int depth_ = 0;
  bool in_string_ = false;
  bool escaped_ = false;
};

/// A result as JSON in ASCII.
class Reply {
 public:
  Reply() : json_("null") {}
  Reply(double value);
  Reply(std::string_view value);
  Reply(const std::string& value) : Reply(std::string_view(value)) {}
  Reply(const char*) = delete;

  template <typename Integer>
  requires std::is_integral_v<Integer> Reply(Integer value) {
    if constexpr (std::is_same_v<Integer, bool>) {
      json_ = value ? "true" : "false";
    } else {
      json_ = std::to_string(value);
    }
  }

  template <typename Item>
  Reply(const std::vector<Item>& items) : json_("[") {
    for (const Item& item : items) add_item(item);
    json_ += ']';
  }

  static Reply tuple(const Reply& first, const Reply& second);
  static Reply success();
  static Reply failure(std::string_view message);

  /// A list whose whole numbers lack the ".0", which halves a matrix of counts.
  static Reply counts(std::span<const double> values);

  [[nodiscard]] const std::string& json() const { return json_; }

 private:
  static Reply raw(std::string json);
  void add_item(const Reply& item);

  std::string json_;
};

}  // namespace wireloom::plcserver
