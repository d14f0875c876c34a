#include "wireloom/base/json_records.h"

#include <algorithm>

#include <utility>
#include "wireloom/base/text.h"

namespace wireloom {
namespace {

// Up to the bracket that closes the first one; all of it if none does. The parser judges the rest.
std::string_view first_value(std::string_view text) {
  std::int64_t depth = 0;
  bool in_string = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (in_string) {
      if (c == '\\') ++at;
      in_string = c != '"';
    } else if (c == '"') {
      in_string = true;
    } else if (c == '{' || c == '[') {
      ++depth;
    } else if ((c == '}' || c == ']') && --depth <= 0) {
      return text.substr(0, at + 1);
    }
  }
  return text;
}

}  // namespace

void for_each_json_record(InputFile& file,
                          const std::function<void(const Json&, const Location&)>& visit) {
  const std::string text = file.read_all();
  Location where{file.name(), 1};
  auto counted_to = std::string_view(text).begin();
  for (std::string_view rest = trim(text); !rest.empty();) {
    where.line += std::count(std::exchange(counted_to, rest.begin()), rest.begin(), '\n');
    const std::string_view value = first_value(rest);
    const Json parsed = Json::parse(value, where);
    for (const Json& record : value.starts_with('[') ? parsed.items() : std::vector{parsed}) {
      visit(record, where);
    }
    rest = trim(rest.substr(value.size()));
  }
}

}  // namespace wireloom
