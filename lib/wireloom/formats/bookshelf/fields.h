#pragma once

#include <optional>
#include <string_view>

#include "wireloom/base/scanner.h"
#include "wireloom/formats/chip_names.h"

namespace wireloom::formats {

/// The lines and fields of one Bookshelf file. A view lasts until the next line.
class Fields {
 public:
  /// Lengths are divided by `scale`.
  Fields(InputFile file, double scale) : scanner_(std::move(file)), scale_(scale) {}

  /// Moves to the next line with content, passing over the "UCLA" line.
  bool next_line();

  bool at_end() { return scanner_.at_line_end() || scanner_.rest()[0] == '#'; }
  void expect_end();

  /// Up to white space, since names may hold colons. Empty at the end of the line.
  std::string_view name() { return at_end() ? std::string_view() : scanner_.next_word(); }

  /// Up to white space or a colon.
  std::string_view word();

  bool accept_colon();

  /// Consumes `keyword` and a colon, in any case and spacing, if they come next.
  bool accept_key(std::string_view keyword);

  double number(std::string_view what, double min, double max);
  Length length(std::string_view what, bool may_be_negative = true);

  // Offsets into the file, not counting a byte order mark.
  std::uint64_t next_word_offset() {
    return line_offset_ + scanner_.line().size() - scanner_.rest().size();
  }
  [[nodiscard]] std::uint64_t last_word_end() const { return word_end_; }
  [[nodiscard]] std::uint64_t bytes_read() const { return line_offset_; }

  [[nodiscard]] bool ends_in_newline() const { return ends_in_newline_; }

  Scanner& scanner() { return scanner_; }

 private:
  Scanner scanner_;
  double scale_;
  std::uint64_t line_offset_ = 0;
  std::uint64_t line_bytes_ = 0;
  std::uint64_t word_end_ = 0;
  bool started_ = false;
  bool ends_in_newline_ = true;
};

}  // namespace wireloom::formats
