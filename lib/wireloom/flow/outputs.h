#pragma once

#include <optional>
#include <string>

#include "wireloom/base/outputs.h"

namespace wireloom::flow {

enum class OutputFormat : std::uint8_t {
  kNetlist,
  kBinary,
  kPlc,
  kDef,
  kBookshelf,
  kPl,
  kHmetis,
  kOpenRoad,
  kInnovus,
  kOpenLane,
  kLibreLane,
  kNone,
};

/// By the name's extension; the text netlist if it has none. Throws a UsageError for an unknown
/// one.
OutputFormat format_for(const std::string& path);

/// `path` with another extension, and without ".gz". Nothing if it is a stream or a device.
std::optional<std::string> sibling(const std::string& path, std::string_view extension);

/// The kind of input that an output in this format may replace.
FileKind kind_of(OutputFormat format);

}  // namespace wireloom::flow
