#include "wireloom/base/input_file.h"

#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <utility>

#include "wireloom/base/byte_source.h"
#include "wireloom/base/error.h"
#include "wireloom/base/hash.h"

namespace wireloom {
namespace {

void refuse_other_archives(ByteSource& source, const std::string& name) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 4> kMagic = {{
      {"PK\x03\x04", "zip"},
      {"\xFD\x37zXZ", "xz"},
      {"\x28\xB5\x2F\xFD", "zstd"},
      {"BZh91AY", "bzip2"},
  }};
  for (const auto& [magic, format] : kMagic) {
    if (source.peek(magic.size()) == magic) {
      throw InputError({name}, fmt::format("this is a {} file; unpack it, or use gzip", format));
    }
  }
}

void take_standard_input() {
  if (isatty(STDIN_FILENO) != 0) {
    throw UsageError("no input: name a file, or pipe one in (see --help)");
  }
  static std::atomic<bool> taken = false;
  if (taken.exchange(true)) {
    throw UsageError("standard input is named twice; it can supply only one of the files");
  }
}

}  // namespace

struct InputFile::Impl {
  Impl(std::string file_name, std::unique_ptr<ByteSource> bytes, Monitor& listener)
      : name(std::move(file_name)), source(std::move(bytes)), monitor(&listener) {
    if (source->peek(2) == "\x1F\x8B") source = gunzip_source(std::move(source), name);
    refuse_other_archives(*source, name);
    if (source->skip("\xFF\xFE")) {
      source = utf16_source(std::move(source), false, name);
    } else if (source->skip("\xFE\xFF")) {
      source = utf16_source(std::move(source), true, name);
    } else {
      had_mark = source->skip("\xEF\xBB\xBF");
    }
  }

  std::string name;
  std::unique_ptr<ByteSource> source;
  Monitor* monitor;  // Null once told.
  Hasher hasher;
  std::uint64_t bytes_read = 0;
  bool had_mark = true;
};

InputFile::InputFile(const std::string& path, Monitor& monitor) {
  if (path.empty()) throw UsageError("the name of an input file is empty");
  if (path == "-") take_standard_input();
  const std::string name = path == "-" ? "<stdin>" : path;
  impl_ = std::make_unique<Impl>(name, file_source(path, name), monitor);
}

InputFile InputFile::from_text(std::string name, std::string bytes) {
  return InputFile(
      std::make_unique<Impl>(std::move(name), text_source(std::move(bytes)), Monitor::silent()));
}

InputFile::InputFile(std::unique_ptr<Impl> impl) : impl_(std::move(impl)) {}
InputFile::InputFile(InputFile&&) noexcept = default;
InputFile& InputFile::operator=(InputFile&&) noexcept = default;
InputFile::~InputFile() = default;

const std::string& InputFile::name() const { return impl_->name; }

bool InputFile::had_byte_order_mark() const { return impl_->had_mark; }

std::string_view InputFile::peek(std::size_t count) { return impl_->source->peek(count); }

std::size_t InputFile::read(std::span<char> buffer) {
  const std::size_t count = impl_->source->read(buffer);
  impl_->hasher.add_bytes({buffer.data(), count});
  impl_->bytes_read += count;
  if (impl_->bytes_read > kMaxBytes) {
    throw InputError({name()}, fmt::format("larger than the limit of {} GiB", kMaxBytes >> 30U));
  }
  if (count == 0 && !buffer.empty() && impl_->monitor != nullptr) {
    std::exchange(impl_->monitor, nullptr)->input_read(name(), impl_->hasher.text());
  }
  return count;
}

std::string InputFile::read_all() {
  std::string all;
  std::string chunk(1 << 16, '\0');
  while (const std::size_t count = read(chunk)) all.append(chunk, 0, count);
  return all;
}

}  // namespace wireloom
