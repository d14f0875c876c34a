#include "wireloom/base/json_records.h"

#include "wireloom/base/text.h"

namespace wireloom {

void for_each_json_record(InputFile& file,
                          const std::function<void(const Json&, const Location&)>& visit) {
  const std::string text = file.read_all();
  const std::string_view content = trim(text);
  const std::string_view first = trim(content.substr(0, content.find('\n')));
  if (first.empty() || (first.starts_with('{') && first.ends_with('}'))) {
    Location where{file.name()};
    for (const std::string_view line : split(text, '\n')) {
      ++where.line;
      if (!trim(line).empty()) visit(Json::parse(line, where), where);
    }
    return;
  }
  const Json whole = Json::parse(text, {file.name(), 1});
  for (const Json& record : first.starts_with('[') ? whole.items() : std::vector{whole}) {
    visit(record, {file.name()});
  }
}

}  // namespace wireloom
