#include "wireloom/base/error.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cerrno>
#include <system_error>

#include "wireloom/base/text.h"

namespace wireloom {

std::string at_location(const Location& where, std::string_view message) {
  if (where.line == 0) return fmt::format("{}: {}", printable(where.file), message);
  return fmt::format("{}:{}: {}", printable(where.file), where.line, message);
}

CheckFailure::CheckFailure(std::span<const std::string> lines)
    : std::runtime_error(fmt::format("{}", fmt::join(lines, "\n"))) {}

void throw_file_error(std::string_view path, std::string_view action, int error_number) {
  const std::string message = fmt::format("{}: cannot {}: {}", printable(path), action,
                                          std::generic_category().message(error_number));
  switch (error_number) {
    case ENOENT:
    case ENOTDIR:
    case EISDIR:
    case EACCES:
    case ELOOP:
    case ENAMETOOLONG: throw UsageError(message);
    default: throw SystemError(message);
  }
}

}  // namespace wireloom
