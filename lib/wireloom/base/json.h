#pragma once

#include <cstdint>
#include <iosfwd>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "wireloom/base/error.h"

namespace wireloom {

/// A JSON value that knows its line, and whose objects keep their keys in order. nlohmann-json
/// reads and writes the text, out of sight, since it takes seconds to compile.
class Json {
 public:
  static constexpr int kMaxDepth = 100;

  enum class Kind : std::uint8_t { kNull, kBoolean, kNumber, kText, kList, kObject };
  using List = std::vector<Json>;
  using Members = std::vector<std::pair<std::string, Json>>;

  Json() = default;  ///< null, which set() and push() turn into an object or an array
  Json(bool value) : value_(value) {}
  Json(std::int64_t value) : value_(value) {}
  Json(std::uint64_t value);
  Json(int value) : Json(std::int64_t{value}) {}
  Json(unsigned value) : Json(std::int64_t{value}) {}
  Json(double value) : value_(value) {}
  Json(std::string_view value) : value_(std::string(value)) {}
  Json(const std::string& value) : value_(value) {}
  Json(const char* value) : Json(std::string_view(value)) {}

  template <typename Item>
  Json(const std::vector<Item>& values) : value_(List(values.begin(), values.end())) {}

  static Json object(std::initializer_list<std::pair<std::string_view, Json>> members = {});
  static Json array(std::initializer_list<Json> items = {});

  /// `start` is the place of the text's first line; from line 0 no lines are counted. Comments are
  /// allowed, and a key twice in one object is not. Throws an InputError.
  static Json parse(std::string_view text, const Location& start,
                    std::size_t max_values = SIZE_MAX);

  /// The next of several values in a stream, or nothing at its end. It waits for no byte beyond an
  /// object or a list. `where` moves on to the value's last line.
  static std::optional<Json> read(std::streambuf& stream, Location& where,
                                  std::size_t max_values = SIZE_MAX);

  Json(const Json& other);
  Json(Json&&) noexcept;
  Json& operator=(Json other) noexcept;
  ~Json();

  Json& set(std::string_view key, Json value);
  Json& push(Json value);

  /// An object's member; null if there is none.
  [[nodiscard]] const Json& operator[](std::string_view key) const;
  [[nodiscard]] const Json* find(std::string_view key) const;
  [[nodiscard]] std::vector<std::string> keys() const;

  // Empty for a value of another kind.
  [[nodiscard]] std::vector<Json> items() const { return {list().begin(), list().end()}; }
  [[nodiscard]] std::span<const Json> list() const;
  [[nodiscard]] std::span<Json> list();
  [[nodiscard]] std::span<const Members::value_type> members() const;

  /// A member to change, which is added as an empty object if there is none.
  Json& member(std::string_view key);

  [[nodiscard]] Kind kind() const;
  [[nodiscard]] bool is_null() const { return kind() == Kind::kNull; }
  [[nodiscard]] std::optional<bool> boolean() const;
  [[nodiscard]] std::optional<double> number() const;
  [[nodiscard]] std::optional<std::uint64_t> whole() const;  ///< Exact, if written as one.
  [[nodiscard]] std::optional<std::string> text() const;

  /// Where it starts in its file; 0 if it came from none.
  [[nodiscard]] std::int64_t line() const { return line_; }

  /// On one line if `indent` is negative. Numbers read back exactly.
  [[nodiscard]] std::string dump(int indent = -1, bool ascii = false) const;

  bool operator==(const Json& other) const;

 private:
  class Builder;
  class Writer;

  // An unsigned value is held as such only beyond the signed ones.
  std::variant<std::nullptr_t, bool, std::int64_t, std::uint64_t, double, std::string, List,
               Members>
      value_;
  std::int64_t line_ = 0;
};

}  // namespace wireloom
