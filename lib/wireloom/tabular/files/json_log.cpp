#include <fmt/format.h>

#include <algorithm>

#include "wireloom/base/json_records.h"
#include "wireloom/tabular/files/array_logs.h"

namespace wireloom::tabular {
namespace {

// Python writes a missing number as NaN, which is not JSON. An empty string is as long.
std::string without_nans(std::string text) {
  if (text.find("NaN") == std::string::npos) return text;
  bool in_string = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '"') in_string = !in_string;
    if (in_string && text[at] == '\\') ++at;
    if (!in_string && text.compare(at, 3, "NaN") == 0) {
      text.replace(at, 3, "\"\" ");
      at += 2;
    }
  }
  return text;
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than Json::kMaxDepth.
std::string json_cell(const Json& value) {
  std::vector<std::string> parts;
  switch (value.kind()) {
    case Json::Kind::kNull: return "";
    case Json::Kind::kBoolean: return value.boolean() == true ? "1" : "0";
    case Json::Kind::kText: return std::string(trim(value.text().value_or("")));
    case Json::Kind::kNumber: {
      if (const auto whole = value.whole()) return fmt::format_int(*whole).str();
      const double number = value.number().value_or(0);
      return number < -0x1p53 ? value.dump() : number_cell(number);  // A hash keeps its digits.
    }
    case Json::Kind::kList:
      for (const Json& item : value.list()) parts.push_back(json_cell(item));
      break;
    case Json::Kind::kObject: {
      std::vector<std::string> keys = value.keys();
      sort_naturally(keys);
      for (const std::string& key : keys) parts.push_back(json_cell(value[key]));
    }
  }
  return parts.empty() || std::ranges::any_of(parts, &std::string::empty) ? "" : tuple_name(parts);
}

}  // namespace

void read_json_log(InputFile& file, ColumnTable& table) {
  InputFile text = InputFile::from_text(file.name(), without_nans(file.read_all()));
  for_each_json_record(text, [&](const Json& record, const Location& where) {
    if (record.kind() != Json::Kind::kObject) {
      throw InputError(where, "expected an object with a step or an episode");
    }
    const bool has_steps = std::ranges::any_of(record.members(), [&](const auto& member) {
      return member.second.kind() == Json::Kind::kList && table.role_of(member.first) == kReward;
    });
    for (const auto& [key, value] : record.members()) {
      if (value.kind() == Json::Kind::kObject && !table.may_need(key)) continue;
      if (!has_steps || value.kind() != Json::Kind::kList) {
        if (has_steps && value.text() && table.role_of(key) == kState) {
          throw InputError(where,
                           "the observations are packed into one text; have RLlib write "
                           "them with output_compress_columns=[]");
        }
        table.push(key, json_cell(value));
        continue;
      }
      for (const Json& item : value.list()) table.push(key, json_cell(item));
    }
    table.end_batch(where.line, has_steps);
  });
}

}  // namespace wireloom::tabular
