#include "wireloom/snn/record/journal.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <functional>

#include "wireloom/base/error.h"

namespace wireloom::snn {

Journal::Journal(std::string path)
    : path_(std::move(path)),
      claim_(path_, FileClaim::Use::kWrite),
      descriptor_(open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666)) {
  if (descriptor_ < 0) throw_file_error(path_, "write", errno);
}

Journal::~Journal() { close(descriptor_); }

void Journal::replay(const Mark& mark, OutputFile& out) {
  std::string buffer(1 << 20, '\0');
  const auto read_rows = [&](const std::function<void(std::string_view)>& take) {
    for (std::uint64_t at = 0; at < mark.bytes;) {
      const std::size_t wanted = std::min<std::uint64_t>(buffer.size(), mark.bytes - at);
      const ssize_t count = pread(descriptor_, buffer.data(), wanted, static_cast<off_t>(at));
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
}

void Journal::append(std::string_view rows) {
  hasher_.add_bytes(rows);
  while (!rows.empty()) {
    const ssize_t count = pwrite(descriptor_, rows.data(), rows.size(), static_cast<off_t>(bytes_));
    if (count < 0 && errno != EINTR) throw_file_error(path_, "write", errno);
    if (count <= 0) continue;
    rows.remove_prefix(count);
    bytes_ += count;
  }
}

Journal::Mark Journal::mark() {
  if (fdatasync(descriptor_) != 0) throw_file_error(path_, "write", errno);
  return {bytes_, hasher_.text()};
}

}  // namespace wireloom::snn
