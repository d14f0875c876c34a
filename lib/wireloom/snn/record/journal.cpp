#include "wireloom/snn/record/journal.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <functional>

#include "wireloom/base/error.h"
#include "wireloom/base/input_file.h"

namespace wireloom::snn {
namespace {

// The first line, with the version. Journals of version 1 have only their rows.
constexpr std::string_view kSignature = "# wireloom journal ";
constexpr std::string_view kHead = "# wireloom journal 2\n";

}  // namespace

Journal::Journal(std::string path, bool resumed)
    : path_(std::move(path)), claim_(path_, FileKind::kCheckpoint) {
  if (!resumed && !is_free_or_starts_with(path_, kSignature)) refuse_side_file(path_);
  if (!resumed || InputFile::start_of(path_, kHead.size()) == kHead) first_row_ = kHead.size();
  descriptor_ = open(path_.c_str(), O_RDWR | O_CLOEXEC | (resumed ? 0 : O_CREAT | O_TRUNC), 0666);
  if (descriptor_ < 0) throw_file_error(path_, "write", errno);
  if (!resumed) write_all(descriptor_, kHead, path_);
}

Journal::~Journal() { close(descriptor_); }

void Journal::replay(const Mark& mark, OutputFile& out) {
  std::string buffer(1 << 20, '\0');
  const auto read_rows = [&](const std::function<void(std::string_view)>& take) {
    for (std::uint64_t at = 0; at < mark.bytes;) {
      const std::size_t wanted = std::min<std::uint64_t>(buffer.size(), mark.bytes - at);
      const ssize_t count =
          pread(descriptor_, buffer.data(), wanted, static_cast<off_t>(first_row_ + at));
      if (count < 0) throw_file_error(path_, "read", errno);
      if (count == 0) return;
      take({buffer.data(), static_cast<std::size_t>(count)});
      at += count;
    }
  };
  read_rows([&](std::string_view rows) { hasher_.add_bytes(rows); });
  if (hasher_.text() != mark.hash) {
    throw InputError({path_}, "this file lacks the rows that were recorded up to the checkpoint");
  }
  read_rows([&](std::string_view rows) { out.write(rows); });
  bytes_ = mark.bytes;
  lseek(descriptor_, static_cast<off_t>(first_row_ + bytes_), SEEK_SET);
}

void Journal::append(std::string_view rows) {
  hasher_.add_bytes(rows);
  write_all(descriptor_, rows, path_);
  bytes_ += rows.size();
}

void Journal::sync() const {
  if (fdatasync(descriptor_) != 0) throw_file_error(path_, "write", errno);
}

}  // namespace wireloom::snn
