#include "wireloom/snn/network/document.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <numeric>
#include <utility>

#include "wireloom/base/json.h"
#include "wireloom/base/numbers.h"
#include "wireloom/base/text.h"

namespace wireloom::snn {
namespace {

/// Shows how far the parser has read, which its events do not say.
struct WatchedCursor {
  using iterator_category = std::input_iterator_tag;
  using value_type = char;
  using difference_type = std::ptrdiff_t;
  using pointer = const char*;
  using reference = const char&;

  const char* at;
  const char** reached;

  reference operator*() const { return *at; }
  WatchedCursor& operator++() {
    *reached = ++at;
    return *this;
  }
  bool operator==(const WatchedCursor& other) const { return at == other.at; }
};

/// Receives the events of nlohmann's parser.
class TreeBuilder {
 public:
  TreeBuilder(std::string_view text, std::string name, std::int32_t first_line)
      : text_(text), name_(std::move(name)), line_(first_line) {}

  Node build() {
    nlohmann::json::sax_parse(WatchedCursor{reached_, &reached_},
                              WatchedCursor{reached_ + text_.size(), &reached_}, this,
                              nlohmann::json::input_format_t::json, true, true);
    return std::move(open_.front().children.front());
  }

  bool null() { return add({}); }
  bool boolean(bool value) { return add({.kind = Node::Kind::kBoolean, .number = 1.0 * value}); }
  bool number_integer(std::int64_t value) { return number_float(static_cast<double>(value), {}); }
  bool number_unsigned(std::uint64_t value) {
    return add({.kind = Node::Kind::kNumber,
                .number = static_cast<double>(value),
                .text = value >> 53U != 0 ? std::to_string(value) : ""});
  }
  bool number_float(double value, const std::string& /*text*/) {
    return add({.kind = Node::Kind::kNumber, .number = value});
  }
  bool string(std::string& text) { return add({.kind = Node::Kind::kText, .text = text}); }
  static bool binary(nlohmann::json::binary_t& /*bytes*/) { return false; }
  bool key(std::string& text) {
    key_ = text;
    return true;
  }
  bool start_array(std::size_t /*size*/) { return open(Node::Kind::kList); }
  bool start_object(std::size_t /*size*/) { return open(Node::Kind::kObject); }

  bool end_array() {
    Node done = std::move(open_.back());
    open_.pop_back();
    open_.back().children.push_back(std::move(done));
    return true;
  }

  bool end_object() {
    std::vector<std::pair<std::string_view, std::int32_t>> keys;
    for (const Node& child : open_.back().children) keys.emplace_back(child.key, child.line);
    std::ranges::sort(keys);
    for (std::size_t i = 1; i < keys.size(); ++i) {
      if (keys[i].first != keys[i - 1].first) continue;
      throw InputError({name_, keys[i].second},
                       fmt::format("the key {} is given twice", quote_excerpt(keys[i].first)));
    }
    return end_array();
  }

  bool parse_error(std::size_t /*byte*/, const std::string& /*token*/,
                   const nlohmann::json::exception& error) {
    std::string_view message = error.what();
    message.remove_prefix(message.find(']') + 2);
    if (message.starts_with("parse error")) message.remove_prefix(message.find(':') + 2);
    throw InputError({name_, line()}, "invalid JSON: " + printable(message.substr(0, 200)));
  }

 private:
  /// Without the last character read, which after a number is the one that follows it.
  std::int32_t line() {
    for (; line_ > 0 && counted_ + 1 < reached_; ++counted_) {
      if (*counted_ == '\n' || (*counted_ == '\r' && counted_[1] != '\n')) ++line_;
    }
    return line_;
  }

  Node placed(Node node) {
    node.line = line();
    node.key = std::exchange(key_, {});
    if (++values_ > Node::kMaxValues) {
      throw InputError({name_, line_}, fmt::format("more than {} values", Node::kMaxValues));
    }
    return node;
  }

  bool add(Node node) {
    open_.back().children.push_back(placed(std::move(node)));
    return true;
  }

  bool open(Node::Kind kind) {
    open_.push_back(placed({.kind = kind}));
    if (open_.size() > Json::kMaxDepth) {
      throw InputError({name_, line_}, "the JSON is nested too deeply");
    }
    return true;
  }

  std::string_view text_;
  std::string name_;
  std::int32_t line_;
  const char* reached_ = text_.data();
  const char* counted_ = text_.data();
  std::vector<Node> open_ = std::vector<Node>(1);
  std::string key_;
  std::size_t values_ = 0;
};

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (std::size_t i = 0; i < a.size(); ++i) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 0; j < b.size(); ++j) {
      const bool same = equals_ignoring_case(a.substr(i, 1), b.substr(j, 1));
      const std::size_t best = std::min({row[j] + 1, row[j + 1] + 1, diagonal + (same ? 0 : 1)});
      diagonal = std::exchange(row[j + 1], best);
    }
  }
  return row.back();
}

Node parse_setting_value(std::string_view text) {
  try {
    return TreeBuilder(text, "", 0).build();
  } catch (const InputError&) {
    return {.kind = Node::Kind::kText, .text = std::string(text)};
  }
}

/// The entries of a list that `step` names: all, those of that name, or the one at that index.
std::vector<Node*> select_entries(Node& list, std::string_view step) {
  std::vector<Node*> found;
  std::vector<std::string> names;
  for (Node& entry : list.children) {
    const Node* name = entry.find("name");
    if (name != nullptr) names.push_back(name->text);
    if (step == "*" || (name != nullptr && name->text == step)) found.push_back(&entry);
  }
  if (!found.empty()) return found;
  const std::optional<std::size_t> index = parse_number<std::size_t>(step);
  if (!index) throw UsageError(unknown_word("name", step, names));
  if (*index < list.children.size()) return {&list.children[*index]};
  throw UsageError(fmt::format("there is no entry {} in a list of {}, counted from 0", *index,
                               list.children.size()));
}

void assign(Node& node, std::span<const std::string_view> path, const Node& value) {
  if (path.empty()) {
    std::string key = std::move(node.key);
    node = value;
    node.key = std::move(key);
  } else if (node.kind == Node::Kind::kList) {
    for (Node* entry : select_entries(node, path[0])) assign(*entry, path.subspan(1), value);
  } else if (node.kind == Node::Kind::kObject) {
    auto member = std::ranges::find(node.children, path[0], &Node::key);
    if (member == node.children.end()) {
      member =
          node.children.insert(member, {.kind = Node::Kind::kObject, .key = std::string(path[0])});
    }
    assign(*member, path.subspan(1), value);
  } else {
    throw UsageError(fmt::format("{} is a single value, which has no {}", quote_excerpt(node.key),
                                 quote_excerpt(path[0])));
  }
}

/// A variable may be set by its name alone, and a misspelt one must not become a new one.
void resolve_variable(const Node& root, std::vector<std::string_view>& path) {
  const Node* variables = root.find("variables");
  const auto declared = [&](std::string_view name) {
    return variables != nullptr && variables->find(name) != nullptr;
  };
  if (path.size() == 1 && declared(path[0])) path.insert(path.begin(), "variables");
  if (path.size() < 2 || path[0] != "variables" || declared(path[1])) return;
  std::vector<std::string> names;
  if (variables != nullptr) {
    for (const Node& variable : variables->children) names.push_back(variable.key);
  }
  throw UsageError(unknown_word("variable", path[1], names));
}

}  // namespace

const Node* Node::find(std::string_view member) const {
  if (kind != Kind::kObject) return nullptr;
  const auto found = std::ranges::find(children, member, &Node::key);
  return found == children.end() ? nullptr : &*found;
}

Node parse_document(InputFile& file) {
  std::string text;
  std::string piece(std::size_t{1} << 16U, '\0');
  while (const std::size_t count = file.read(piece)) {
    text.append(piece, 0, count);
    if (text.size() > Node::kMaxBytes) {
      throw InputError({file.name()}, "larger than 256 MiB; put synapses in an edge list");
    }
  }
  if (trim(text).empty()) throw InputError({file.name()}, "is empty; expected a network in JSON");
  return TreeBuilder(text, file.name(), 1).build();
}

void apply_setting(Node& root, std::string_view setting) {
  try {
    const std::size_t equals = setting.find('=');
    if (equals == std::string_view::npos) throw UsageError("expected PATH=VALUE");
    std::string dotted(trim(setting.substr(0, equals)));
    std::erase(dotted, ']');
    std::ranges::replace(dotted, '[', '.');
    std::vector<std::string_view> path = split(dotted, '.');
    if (path.size() > Json::kMaxDepth || std::ranges::count(path, std::string_view()) > 0) {
      throw UsageError("expected a path such as populations.E.size");
    }
    resolve_variable(root, path);
    assign(root, path, parse_setting_value(setting.substr(equals + 1)));
  } catch (const UsageError& error) {
    throw UsageError(fmt::format("--set {}: {}", printable(setting), error.what()));
  }
}

std::string unknown_word(std::string_view what, std::string_view word,
                         const std::vector<std::string>& known) {
  constexpr std::size_t kCompared = 64;
  constexpr std::size_t kListed = 16;
  std::string message = fmt::format("unknown {} {}", what, quote_excerpt(word));
  const std::string* nearest = nullptr;
  std::size_t least = std::min(word.size(), kCompared) / 2 + 1;
  for (const std::string& candidate : known) {
    const std::size_t distance =
        edit_distance(word.substr(0, kCompared), std::string_view(candidate).substr(0, kCompared));
    if (distance >= least) continue;
    least = distance;
    nearest = &candidate;
  }
  if (nearest != nullptr) return message + "; did you mean " + quote_excerpt(*nearest) + "?";
  if (known.empty()) return message;
  const std::span<const std::string> first(known.data(), std::min(known.size(), kListed));
  return message + "; known are " + printable(list_some(first, known.size()));
}

}  // namespace wireloom::snn
