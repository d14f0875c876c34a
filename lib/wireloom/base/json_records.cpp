#include "wireloom/base/json_records.h"

#include <sstream>

namespace wireloom {

void for_each_json_record(InputFile& file,
                          const std::function<void(const Json&, const Location&)>& visit) {
  std::stringbuf stream(file.read_all());
  Location where{file.name(), 1};
  while (const std::optional<Json> value = Json::read(stream, where)) {
    const bool is_list = value->kind() == Json::Kind::kList;
    for (const Json& record : is_list ? value->list() : std::span(&*value, 1)) {
      visit(record, {file.name(), record.line()});
    }
  }
}

}  // namespace wireloom
