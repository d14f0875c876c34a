#include "wireloom/base/json.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <sstream>

#include "wireloom/base/text.h"

namespace wireloom {
namespace {

// Counts the lines that the parser has passed, which its events do not say. Like a stream's own
// iterator, it looks at a byte only when asked for it.
struct LineCursor {
  using iterator_category = std::input_iterator_tag;
  using value_type = char;
  using difference_type = std::ptrdiff_t;
  using pointer = const char*;
  using reference = char;

  struct Position {
    std::streambuf& stream;
    std::int64_t& line;  // Of the last byte taken, which after a number is the one that follows it.
    int last = 0;
  };

  char operator*() const { return static_cast<char>(at->stream.sgetc()); }
  LineCursor& operator++() {
    const int byte = at->stream.sbumpc();
    if (at->line > 0 && (at->last == '\n' || (at->last == '\r' && byte != '\n'))) ++at->line;
    at->last = byte;
    return *this;
  }
  bool operator==(const LineCursor& /*end*/) const { return at->stream.sgetc() == EOF; }

  Position* at;
};

}  // namespace

/// Receives the events of nlohmann's parser.
class Json::Builder {
 public:
  Builder(const Location& where, std::size_t max_values) : where_(where), max_values_(max_values) {}

  Json build(LineCursor cursor, bool to_the_end) {
    nlohmann::json::sax_parse(cursor, cursor, this, nlohmann::json::input_format_t::json,
                              to_the_end, true);
    return std::move(root_);
  }

  bool null() { return add({}); }
  bool boolean(bool value) { return add(value); }
  bool number_integer(std::int64_t value) { return add(value); }
  bool number_unsigned(std::uint64_t value) { return add(value); }
  bool number_float(double value, const std::string& /*text*/) { return add(value); }
  bool string(std::string& text) { return add(text); }
  static bool binary(nlohmann::json::binary_t& /*bytes*/) { return false; }
  bool start_array(std::size_t /*size*/) { return add(array()); }
  bool start_object(std::size_t /*size*/) { return add(object()); }

  bool key(std::string& text) {
    std::get<Members>(open_.back()->value_).emplace_back(text, Json());
    return true;
  }

  bool end_array() {
    open_.pop_back();
    return true;
  }

  bool end_object() {
    std::vector<std::pair<std::string_view, std::int64_t>> keys;
    for (const auto& [key, value] : open_.back()->members()) keys.emplace_back(key, value.line_);
    std::ranges::sort(keys);
    for (std::size_t i = 1; i < keys.size(); ++i) {
      if (keys[i].first != keys[i - 1].first) continue;
      throw InputError({where_.file, keys[i].second},
                       fmt::format("the key {} is given twice", quote_excerpt(keys[i].first)));
    }
    return end_array();
  }

  bool parse_error(std::size_t /*byte*/, const std::string& /*token*/,
                   const nlohmann::json::exception& error) {
    std::string_view message = error.what();  // Shown without its number and its position.
    message.remove_prefix(message.find(']') + 2);
    if (message.starts_with("parse error")) message.remove_prefix(message.find(':') + 2);
    throw InputError(where_, "invalid JSON: " + printable(message.substr(0, 200)));
  }

 private:
  bool add(Json value) {
    if (++values_ > max_values_) {
      throw InputError(where_, fmt::format("more than {} values", max_values_));
    }
    Json* place = &root_;
    if (!open_.empty()) {
      List* list = std::get_if<List>(&open_.back()->value_);
      place = list != nullptr ? &list->emplace_back()
                              : &std::get<Members>(open_.back()->value_).back().second;
    }
    *place = std::move(value);
    place->line_ = where_.line;
    if (place->kind() >= Kind::kList) open_.push_back(place);
    if (open_.size() > kMaxDepth) throw InputError(where_, "the JSON is nested too deeply");
    return true;
  }

  const Location& where_;
  std::size_t max_values_;
  std::size_t values_ = 0;
  Json root_;
  std::vector<Json*> open_;
};

/// Hands a value to nlohmann's writer.
class Json::Writer {
 public:
  using Tree = nlohmann::ordered_json;

  static Tree tree_of(const Json& json) { return std::visit(Writer(), json.value_); }

  Tree operator()(const auto& plain) const { return plain; }

  Tree operator()(const List& list) const {
    Tree::array_t items(list.size());
    std::ranges::transform(list, items.begin(), tree_of);
    return items;
  }

  Tree operator()(const Members& members) const {
    Tree tree = Tree::object();
    for (const auto& [key, value] : members) tree[key] = tree_of(value);
    return tree;
  }
};

Json::Json(std::uint64_t value) : value_(value) {
  if (value <= INT64_MAX) value_ = static_cast<std::int64_t>(value);
}

Json::Json(const Json& other) = default;
Json::Json(Json&&) noexcept = default;
Json::~Json() = default;

// By value, since `other` may be a part of this one.
Json& Json::operator=(Json other) noexcept {
  value_ = std::move(other.value_);
  line_ = other.line_;
  return *this;
}

Json Json::object(std::initializer_list<std::pair<std::string_view, Json>> members) {
  Json result;
  result.value_ = Members(members.begin(), members.end());
  return result;
}

Json Json::array(std::initializer_list<Json> items) { return List(items); }

Json Json::parse(std::string_view text, const Location& start, std::size_t max_values) {
  std::stringbuf stream{std::string(text)};
  Location where = start;
  LineCursor::Position position{stream, where.line};
  return Builder(where, max_values).build({&position}, true);
}

std::optional<Json> Json::read(std::streambuf& stream, Location& where, std::size_t max_values) {
  LineCursor::Position position{stream, where.line};
  LineCursor cursor{&position};
  while (is_blank(*cursor)) ++cursor;
  if (stream.sgetc() == EOF) return std::nullopt;
  return Builder(where, max_values).build(cursor, false);
}

Json& Json::member(std::string_view key) {
  if (is_null()) value_ = Members();
  auto& members = std::get<Members>(value_);
  const auto found = std::ranges::find(members, key, &Members::value_type::first);
  return (found != members.end() ? *found : members.emplace_back(key, object())).second;
}

Json& Json::set(std::string_view key, Json value) {
  member(key) = std::move(value);
  return *this;
}

Json& Json::push(Json value) {
  if (is_null()) value_ = List();
  std::get<List>(value_).push_back(std::move(value));
  return *this;
}

const Json* Json::find(std::string_view key) const {
  const auto found = std::ranges::find(members(), key, &Members::value_type::first);
  return found == members().end() ? nullptr : &found->second;
}

const Json& Json::operator[](std::string_view key) const {
  static const Json kNull;
  const Json* found = find(key);
  return found != nullptr ? *found : kNull;
}

std::vector<std::string> Json::keys() const {
  std::vector<std::string> result;
  for (const auto& [key, value] : members()) result.push_back(key);
  return result;
}

std::span<const Json> Json::list() const {
  return kind() == Kind::kList ? std::get<List>(value_) : std::span<const Json>();
}

std::span<Json> Json::list() {
  return kind() == Kind::kList ? std::get<List>(value_) : std::span<Json>();
}

std::span<const Json::Members::value_type> Json::members() const {
  using Span = std::span<const Members::value_type>;
  return kind() == Kind::kObject ? std::get<Members>(value_) : Span();
}

Json::Kind Json::kind() const {
  using enum Kind;
  constexpr std::array kOfAlternative = {kNull,   kBoolean, kNumber, kNumber,
                                         kNumber, kText,    kList,   kObject};
  return kOfAlternative[value_.index()];
}

std::optional<bool> Json::boolean() const {
  return kind() == Kind::kBoolean ? std::optional(std::get<bool>(value_)) : std::nullopt;
}

std::optional<double> Json::number() const {
  if (const auto* value = std::get_if<double>(&value_)) return *value;
  if (const auto* value = std::get_if<std::int64_t>(&value_)) return *value;
  return whole();
}

std::optional<std::uint64_t> Json::whole() const {
  if (const auto* value = std::get_if<std::uint64_t>(&value_)) return *value;
  const auto* value = std::get_if<std::int64_t>(&value_);
  return value != nullptr && *value >= 0 ? std::optional<std::uint64_t>(*value) : std::nullopt;
}

std::optional<std::string> Json::text() const {
  return kind() == Kind::kText ? std::optional(std::get<std::string>(value_)) : std::nullopt;
}

std::string Json::dump(int indent, bool ascii) const {
  return Writer::tree_of(*this).dump(indent, ' ', ascii, Writer::Tree::error_handler_t::replace);
}

bool Json::operator==(const Json& other) const {
  if (value_.index() != other.value_.index()) return number() && number() == other.number();
  return value_ == other.value_;
}

}  // namespace wireloom
