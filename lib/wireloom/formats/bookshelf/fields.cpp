#include "wireloom/formats/bookshelf/fields.h"

#include <fmt/format.h>

#include <utility>

#include "wireloom/base/numbers.h"
#include "wireloom/formats/chip_names.h"

namespace wireloom::formats {

bool Fields::next_line() {
  for (;;) {
    line_offset_ += std::exchange(line_bytes_, 0);
    if (!scanner_.next_line()) return false;
    line_bytes_ = scanner_.raw_line().size();
    ends_in_newline_ = line_bytes_ > scanner_.line().size();
    if (at_end()) continue;
    const std::string_view text = scanner_.rest();
    const bool title =
        text.size() > 4 && is_blank(text[4]) && equals_ignoring_case(text.substr(0, 4), "UCLA");
    if (std::exchange(started_, true) || !title) return true;
  }
}

void Fields::expect_end() {
  if (!at_end()) scanner_.fail_expected("the end of the line", name());
}

std::string_view Fields::word() {
  if (at_end()) return {};
  const std::string_view rest = scanner_.rest();
  const auto stop =
      std::find_if(rest.begin(), rest.end(), [](char c) { return is_blank(c) || c == ':'; });
  const std::string_view text(rest.begin(), stop);
  word_end_ = next_word_offset() + text.size();
  scanner_.advance(text.size());
  return text;
}

bool Fields::accept_colon() {
  if (!scanner_.rest().starts_with(':')) return false;
  scanner_.advance(1);
  return true;
}

bool Fields::accept_key(std::string_view keyword) {
  const std::string_view rest = scanner_.rest();
  if (rest.size() <= keyword.size() ||
      !equals_ignoring_case(rest.substr(0, keyword.size()), keyword)) {
    return false;
  }
  if (!trim(rest.substr(keyword.size())).starts_with(':')) return false;
  scanner_.advance(keyword.size());
  return accept_colon();
}

double Fields::number(std::string_view what, double min, double max) {
  const std::string_view text = word();
  if (text.starts_with('%')) {
    scanner_.fail("offsets in per cent of the node's size are not supported; give lengths");
  }
  const std::optional<double> value = parse_number<double>(text);
  if (!value) scanner_.fail_expected(what, text.empty() ? name() : text);
  if (*value < min || *value > max) {
    scanner_.fail_expected(fmt::format("{} in {}..{}", what, min, max), text);
  }
  return *value;
}

Length Fields::length(std::string_view what, bool may_be_negative) {
  const double limit = kMaxLengthUm * std::min(1.0, scale_);
  return from_um(number(what, may_be_negative ? -limit : 0, limit) / scale_);
}

}  // namespace wireloom::formats
