#include "wireloom/plcserver/messages.h"

#include <fmt/format.h>

#include <cmath>

#include "wireloom/base/text.h"

namespace wireloom::plcserver {
namespace {

[[noreturn]] void fail_expected(std::string_view wanted, const Json& found) {
  std::string shown = "None or a dictionary";
  if (found.boolean()) shown = *found.boolean() ? "True" : "False";
  if (found.number()) shown = fmt::format("{}", *found.number());
  if (found.text()) shown = quote_excerpt(*found.text());
  if (found.kind() == Json::Kind::kList) shown = "a list";
  throw UsageError(fmt::format("expected {}, found {}", wanted, shown));
}

}  // namespace

bool Argument::boolean() const {
  if (value.number() == 0 || value.number() == 1) return value.number() == 1;
  if (!value.boolean()) fail_expected("True or False", value);
  return *value.boolean();
}

double Argument::real(double min, double max) const {
  const double number = value.number().value_or(NAN);
  if (number >= min && number <= max) return number;
  fail_expected(fmt::format("a number from {:g} to {:g}", min, max), value);
}

std::int64_t Argument::integer(std::int64_t min, std::int64_t max) const {
  const double number = value.number().value_or(NAN);
  if (number != std::floor(number)) fail_expected("a whole number", value);
  if (number < static_cast<double>(min) || number > static_cast<double>(max)) {
    fail_expected(fmt::format("a whole number from {} to {}", min, max), value);
  }
  return static_cast<std::int64_t>(number);
}

std::string Argument::text() const {
  if (!value.text()) fail_expected("a string", value);
  return *value.text();
}

std::span<const Json> Argument::list() const {
  if (value.kind() != Json::Kind::kList) fail_expected("a list", value);
  return value.list();
}

RequestReader::int_type RequestReader::underflow() {
  const std::size_t count = receive_(buffer_, true);
  request_bytes_ += count;
  if (request_bytes_ > kMaxBytes) throw InputError({"request"}, "it is larger than 64 MiB");
  setg(buffer_.data(), buffer_.data(), buffer_.data() + count);
  return count == 0 ? traits_type::eof() : traits_type::to_int_type(buffer_[0]);
}

std::optional<Json> RequestReader::next() {
  request_bytes_ = 0;
  Location where{"request"};
  try {
    std::optional<Json> request = Json::read(*this, where);
    if (request && request->kind() != Json::Kind::kObject) {
      throw InputError(where, "expected a JSON object");
    }
    return request;
  } catch (const InputError& error) {
    if (gptr() == eback()) return std::nullopt;  // The client left in the middle of a request.
    const std::string_view cause = error.what();
    const bool not_unicode = cause.find("surrogate U+") != std::string_view::npos;
    const bool not_finite =
        gptr()[-1] == 'N' || gptr()[-1] == 'I' || cause.find("overflow") != std::string_view::npos;
    if (!not_unicode && !not_finite) throw;
    // The client sends nothing more until it has the reply, so all that comes is of this request.
    setg(nullptr, nullptr, nullptr);
    while (receive_(buffer_, false) > 0) continue;
    throw UsageError(not_unicode ? "a string is not valid Unicode" : "a number is NaN or infinite");
  }
}

Json tuple_reply(Json first, Json second) {
  Json items = Json::array();
  items.push(std::move(first)).push(std::move(second));
  return std::move(Json::object({{"__tuple__", true}}).set("items", std::move(items)));
}

Json status_reply(bool ok, std::string_view message) {
  return Json::object({{"ok", ok}, {"message", message}});
}

Json counts_reply(std::span<const double> values) {
  Json list = Json::array();
  for (const double value : values) {
    const bool is_whole = value == std::floor(value) && std::abs(value) < 0x1p53;
    list.push(is_whole ? Json(static_cast<std::int64_t>(value)) : Json(value));
  }
  return list;
}

}  // namespace wireloom::plcserver
