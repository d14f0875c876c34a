#pragma once

#include <string>
#include <string_view>
#include <vector>

// The cells of a delimited table, as RFC 4180 has them.

namespace wireloom {

/// Whether a spreadsheet would run `text` and not show it.
bool starts_formula(std::string_view text);

/// A user's text as one cell of a table that we write: quoted where needed, and never a formula.
std::string table_cell(std::string_view text, char separator = '\t');

/// Cuts a row into cells, which lose their quotes, the blanks around them and the apostrophe that
/// table_cell() adds. The separator ' ' stands for any run of blanks and tabs.
class CellSplitter {
 public:
  /// False if a quotation is still open at the end. The cells last as long as `row`, and until the
  /// next call.
  bool split(std::string_view row, char separator);

  /// The same for the common row that needs no tidying, eight bytes at a time. False for any other,
  /// and for one that is not as wide as the last.
  bool split_plain(std::string_view row, char separator);

  std::vector<std::string_view> cells;

 private:
  bool split_quoted(std::string_view row, char separator);

  std::string unquoted_;
};

}  // namespace wireloom
