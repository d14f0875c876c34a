#include "wireloom/flow/outputs.h"

#include <array>
#include <filesystem>

#include "wireloom/base/error.h"
#include "wireloom/base/text.h"

namespace wireloom::flow {
namespace {

namespace fs = std::filesystem;

fs::path without_gz(const std::string& path) {
  return path.ends_with(".gz") ? path.substr(0, path.size() - 3) : path;
}

}  // namespace

OutputFormat format_for(const std::string& path) {
  constexpr std::array<std::pair<std::string_view, OutputFormat>, 12> kExtensions = {{
      {"", OutputFormat::kNetlist},
      {".txt", OutputFormat::kNetlist},
      {".pbtxt", OutputFormat::kNetlist},
      {".pb", OutputFormat::kBinary},
      {".plc", OutputFormat::kPlc},
      {".def", OutputFormat::kDef},
      {".aux", OutputFormat::kBookshelf},
      {".pl", OutputFormat::kPl},
      {".hgr", OutputFormat::kHmetis},
      {".tcl", OutputFormat::kOpenRoad},
      {".cfg", OutputFormat::kOpenLane},
      {".json", OutputFormat::kLibreLane},
  }};
  const std::string extension = without_gz(path).extension();
  for (const auto& [known, format] : kExtensions) {
    if (equals_ignoring_case(extension, known)) return format;
  }
  throw UsageError(
      fmt::format("the name {} does not tell the format; add --to", quote_excerpt(path)));
}

std::optional<std::string> sibling(const std::string& path, std::string_view extension) {
  if (is_stream(path)) return std::nullopt;
  return without_gz(path).replace_extension(extension);
}

FileKind kind_of(OutputFormat format) {
  switch (format) {
    case OutputFormat::kNetlist:
    case OutputFormat::kBinary: return FileKind::kNetlist;
    case OutputFormat::kPlc: return FileKind::kPlacement;
    case OutputFormat::kDef: return FileKind::kDef;
    case OutputFormat::kBookshelf: return FileKind::kBookshelf;
    case OutputFormat::kPl: return FileKind::kBookshelfPlacement;
    default: return FileKind::kOther;
  }
}

}  // namespace wireloom::flow
