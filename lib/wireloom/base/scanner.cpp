#include "wireloom/base/scanner.h"

#include <fmt/format.h>

#include "wireloom/base/numbers.h"

namespace wireloom {
namespace {

// By majority: an editor may add a last LF to such a file, and a comment may hold a stray CR.
bool lines_end_in_cr(std::string_view start) {
  std::ptrdiff_t lead = 0;
  for (std::size_t i = 0; i + 1 < start.size(); ++i) {
    if (start[i] == '\n') --lead;
    if (start[i] == '\r' && start[i + 1] != '\n' && start[i + 1] != '\r') ++lead;
  }
  return lead > 0;
}

}  // namespace

Scanner::Scanner(InputFile file) : file_(std::move(file)), buffer_(1 << 17) {
  line_begin_ = cursor_ = line_end_ = unread_ = filled_ = buffer_.data();
  if (file_.peek(256).find('\0') != std::string_view::npos) {
    fail("expected text, found binary data; of archives, only gzip is unpacked");
  }
  if (lines_end_in_cr(file_.peek(1 << 16))) terminator_ = '\r';
}

bool Scanner::refill_and_take_line() {
  std::size_t held = filled_ - unread_;
  std::memmove(buffer_.data(), unread_, held);
  for (;;) {
    if (held >= kMaxLineBytes) {
      throw InputError({file_.name(), line_number_ + 1}, "the line is longer than 1 GiB");
    }
    if (held == buffer_.size()) buffer_.resize(2 * held);
    char* fresh = buffer_.data() + held;
    const std::size_t count = file_.read({fresh, buffer_.size() - held});
    line_begin_ = cursor_ = line_end_ = unread_ = buffer_.data();
    filled_ = fresh + count;
    if (count == 0) {
      if (held > 0) take_line(filled_, filled_);
      return held > 0;
    }
    if (std::memchr(fresh, terminator_, count) != nullptr) return next_line();
    if (std::memchr(fresh, '\0', count) != nullptr) {
      throw InputError({file_.name(), line_number_ + 1}, "expected text, found binary data");
    }
    held += count;
  }
}

std::int64_t Scanner::integer(std::string_view what, std::int64_t min, std::int64_t max) {
  const std::string_view word = next_word();
  const std::optional<std::int64_t> value = parse_number<std::int64_t>(word);
  if (!value || *value < min || *value > max) {
    fail_expected(fmt::format("{} in {}..{}", what, min, max), word);
  }
  return *value;
}

double Scanner::real(std::string_view what) {
  const std::string_view word = next_word();
  const std::optional<double> value = parse_number<double>(word);
  if (!value) fail_expected(fmt::format("{} as a finite number", what), word);
  return *value;
}

void Scanner::fail(std::string_view message) const { throw InputError(location(), message); }

void Scanner::fail_expected(std::string_view what, std::string_view word) const {
  fail(fmt::format("expected {}, found {}", what,
                   word.empty() ? "the end of the line" : quote_excerpt(word)));
}

}  // namespace wireloom
