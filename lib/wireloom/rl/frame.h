#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "wireloom/base/error.h"
#include "wireloom/base/input_file.h"

// The frame around every stored or sent record: its kind, version, length and checksum.

namespace wireloom::rl {

enum class RecordKind : std::uint8_t { kEpisode, kPolicy, kCheckpoint };

constexpr std::uint32_t kRecordVersion = 1;
constexpr std::uint32_t kMaxPayloadBytes = 1U << 30U;

std::string frame(RecordKind kind, std::string_view payload);

/// The payload. Throws an InputError at `source` unless `bytes` are exactly one sound record.
std::string_view unframe(RecordKind kind, std::string_view bytes, const Location& source);

/// The next record of a stream, with its frame and unchecked; nothing at the end.
std::optional<std::string> read_record(RecordKind kind, InputFile& file);

/// The same for a file that must hold exactly one.
std::string read_only_record(RecordKind kind, InputFile file);

std::string little_endian(std::uint64_t value, int bytes);

/// zlib's CRC-32.
std::uint32_t checksum(std::string_view bytes);

}  // namespace wireloom::rl
