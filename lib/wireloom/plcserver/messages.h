#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <streambuf>
#include <string>
#include <string_view>

#include "wireloom/base/json.h"

// The JSON that Circuit Training's client sends and expects. Nothing separates two messages.

namespace wireloom::plcserver {

/// One argument of a call. The accessors throw a UsageError if it is of another kind.
struct Argument {
  const Json& value;

  [[nodiscard]] bool boolean() const;
  [[nodiscard]] double real(double min = -1e12, double max = 1e12) const;
  [[nodiscard]] std::int64_t integer(std::int64_t min = INT64_MIN / 2,
                                     std::int64_t max = INT64_MAX / 2) const;
  [[nodiscard]] std::string text() const;
  [[nodiscard]] std::span<const Json> list() const;
};

/// Reads requests from bytes that arrive in pieces.
class RequestReader : private std::streambuf {
 public:
  static constexpr std::size_t kMaxBytes = std::size_t{64} << 20U;

  /// Fills the start of a buffer and returns the count: 0 at the end or, if it may not wait, when
  /// nothing is there.
  using Receive = std::function<std::size_t(std::span<char> buffer, bool may_wait)>;

  explicit RequestReader(Receive receive) : receive_(std::move(receive)) {}

  /// Nothing at the end. Throws a UsageError for a request with one of the values that Python
  /// writes and JSON lacks, which leaves later ones unharmed; and an InputError for other bytes
  /// that are no JSON object, after which the start of the next request is unknown.
  std::optional<Json> next();

 private:
  int_type underflow() override;

  Receive receive_;
  std::string buffer_ = std::string(std::size_t{1} << 16U, '\0');
  std::size_t request_bytes_ = 0;
};

Json tuple_reply(Json first, Json second);
Json status_reply(bool ok, std::string_view message = "");

/// A list whose whole numbers lack the ".0", which halves a matrix of counts.
Json counts_reply(std::span<const double> values);

}  // namespace wireloom::plcserver
