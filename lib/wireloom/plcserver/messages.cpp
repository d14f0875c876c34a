#include "wireloom/plcserver/messages.h"

#include <fmt/format.h>

#include <cmath>
#include <iterator>
#include <nlohmann/json.hpp>

#include "wireloom/base/error.h"
#include "wireloom/base/text.h"

namespace wireloom::plcserver {
namespace {

using Tree = nlohmann::json;
using Kind = Argument::Kind;

[[noreturn]] void fail_expected(std::string_view wanted, const Argument& found) {
  std::string shown = "None or a dictionary";
  if (found.kind == Kind::kBoolean) shown = found.number != 0 ? "True" : "False";
  if (found.kind == Kind::kNumber) shown = fmt::format("{}", found.number);
  if (found.kind == Kind::kText) shown = quote_excerpt(found.string);
  if (found.kind == Kind::kList) shown = "a list";
  throw UsageError(fmt::format("expected {}, found {}", wanted, shown));
}

[[noreturn]] void fail_stream(std::string_view why) { throw InputError({"request"}, why); }

Argument to_argument(const Tree& tree) {
  Argument argument;
  if (tree.is_boolean()) {
    argument.kind = Kind::kBoolean;
    argument.number = tree.get<bool>() ? 1 : 0;
  } else if (tree.is_number()) {
    argument.kind = Kind::kNumber;
    argument.number = tree.get<double>();
  } else if (tree.is_string()) {
    argument.kind = Kind::kText;
    argument.string = tree.get<std::string>();
  } else if (tree.is_array()) {
    argument.kind = Kind::kList;
    for (const Tree& item : tree) argument.items.push_back(to_argument(item));
  }
  return argument;
}

Request faulty(std::string_view why) { return {{}, {}, std::string(why)}; }

// Python writes a few things that JSON lacks. They are bad arguments, not a broken stream.
Request parse_request(std::string_view text) {
  constexpr std::string_view kNotFinite = "a number is NaN or infinite";
  try {
    const Tree tree = Tree::parse(text);
    const auto name = tree.find("name");
    const auto arguments = tree.find("args");
    if (name == tree.end() || !name->is_string() || arguments == tree.end() ||
        !arguments->is_array()) {
      return faulty("a request needs a string 'name' and a list 'args'");
    }
    return {name->get<std::string>(), to_argument(*arguments).items, {}};
  } catch (const Tree::out_of_range&) {
    return faulty(kNotFinite);
  } catch (const Tree::parse_error& error) {
    if (error.byte > text.size()) return faulty("the request is cut short");
    const std::string_view rest = text.substr(error.byte - 1);
    for (const std::string_view word : {"NaN", "Infinity"}) {
      if (rest.starts_with(word) || word.starts_with(rest)) return faulty(kNotFinite);
    }
    if (std::string_view(error.what()).find("surrogate U+") != std::string_view::npos) {
      return faulty("a string is not valid Unicode");
    }
    fail_stream("invalid JSON at " + quote_excerpt(rest));
  }
}

}  // namespace

bool Argument::boolean() const {
  if (kind == Kind::kBoolean || (kind == Kind::kNumber && (number == 0 || number == 1))) {
    return number != 0;
  }
  fail_expected("True or False", *this);
}

double Argument::real(double min, double max) const {
  if (kind == Kind::kNumber && number >= min && number <= max) return number;
  fail_expected(fmt::format("a number from {:g} to {:g}", min, max), *this);
}

std::int64_t Argument::integer(std::int64_t min, std::int64_t max) const {
  if (kind != Kind::kNumber || number != std::floor(number)) fail_expected("a whole number", *this);
  if (number < static_cast<double>(min) || number > static_cast<double>(max)) {
    fail_expected(fmt::format("a whole number from {} to {}", min, max), *this);
  }
  return static_cast<std::int64_t>(number);
}

const std::string& Argument::text() const {
  if (kind != Kind::kText) fail_expected("a string", *this);
  return string;
}

std::span<const Argument> Argument::list() const {
  if (kind != Kind::kList) fail_expected("a list", *this);
  return items;
}

bool RequestReader::scan_to_end_of_object() {
  while (scanned_ < pending_.size()) {
    const char c = pending_[scanned_++];
    if (scanned_ - start_ > kMaxBytes) fail_stream("it is larger than 64 MiB");
    if (in_string_) {
      in_string_ = escaped_ || c != '"';
      escaped_ = !escaped_ && c == '\\';
    } else if (depth_ == 0 && c != '{') {
      if (!is_blank(c)) {
        fail_stream("expected a JSON object, found " + quote_excerpt(pending_.substr(start_)));
      }
      start_ = scanned_;
    } else if (c == '{' || c == '[') {
      if (++depth_ > kMaxDepth) fail_stream("the JSON is nested too deeply");
    } else if (c == '}' || c == ']') {
      if (--depth_ == 0) return true;
    } else {
      in_string_ = c == '"';
    }
  }
  return false;
}

std::optional<Request> RequestReader::next() {
  if (scan_to_end_of_object()) {
    const std::string_view text = std::string_view(pending_).substr(start_, scanned_ - start_);
    start_ = scanned_;
    return parse_request(text);
  }
  pending_.erase(0, start_);
  scanned_ -= start_;
  start_ = 0;
  // Nonsense that never closes its brace must not leave both sides waiting.
  constexpr std::size_t kShortRequest = 4096;
  if (!pending_.empty() && pending_.size() <= kShortRequest) parse_request(pending_);
  return std::nullopt;
}

Reply::Reply(double value) : json_(fmt::format("{}", value)) {
  if (!std::isfinite(value)) throw UsageError("the result is not a finite number");
  if (json_.find_first_of(".e") == std::string::npos) json_ += ".0";
}

Reply::Reply(std::string_view value)
    : json_(Tree(value).dump(-1, ' ', true, Tree::error_handler_t::replace)) {}

Reply Reply::raw(std::string json) {
  Reply reply;
  reply.json_ = std::move(json);
  return reply;
}

void Reply::add_item(const Reply& item) {
  if (json_.size() > 1) json_ += ',';
  json_ += item.json_;
}

Reply Reply::tuple(const Reply& first, const Reply& second) {
  return raw(R"({"__tuple__":true,"items":[)" + first.json_ + ',' + second.json_ + "]}");
}

Reply Reply::success() { return raw(R"({"ok":true,"message":""})"); }

Reply Reply::failure(std::string_view message) {
  return raw(R"({"ok":false,"message":)" + Reply(message).json_ + '}');
}

Reply Reply::counts(std::span<const double> values) {
  std::string json = "[";
  for (const double value : values) {
    if (json.size() > 1) json += ',';
    if (value == 0) {
      json += '0';
    } else {
      fmt::format_to(std::back_inserter(json), "{}", value);
    }
  }
  return raw(std::move(json += ']'));
}

}  // namespace wireloom::plcserver
