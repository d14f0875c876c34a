// The table reader under each of its options, and cells through writing and reading.

#include <cstdlib>

#include "wireloom/base/table_reader.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace wireloom;
  const std::string text(reinterpret_cast<const char*>(data), size);
  const std::vector<TableFormat::Column> columns = {
      {{"source"}}, {{"target"}}, {{"weight"}, false}};
  for (const TableFormat& format :
       std::vector<TableFormat>{{},
                                {.columns = columns,
                                .bare_widths = {2, 3},
                                .other_names = true,
                                .inline_comments = true},
                                {.columns = columns, .may_be_empty = true, .has_labels = true}}) {
    try {
      TableReader table(InputFile::from_text("t", text), format);
      while (table.next_row(size % 2 == 0)) {
        for (std::size_t column = 0; column < table.column_count(); ++column) {
          if (table.has(column)) table.try_number(column);
        }
      }
    } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): a refusal is a right answer.
    }
  }
  const std::string row = table_cell("a" + text + "z", ',') + ",1";
  CellSplitter splitter;
  if (!splitter.split(row, ',') || splitter.cells.at(0) != "a" + text + "z") std::abort();
  return 0;
}
