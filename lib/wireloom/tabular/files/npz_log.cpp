#include <fmt/format.h>

#include <algorithm>

#include "wireloom/base/npz.h"
#include "wireloom/base/resources.h"
#include "wireloom/tabular/files/array_logs.h"

namespace wireloom::tabular {
namespace {

template <typename Number>
void copy_array(NpyArray& array, const std::string& name, ColumnTable& table) {
  const std::size_t width = array.size() / array.shape()[0];
  if (width > ColumnTable::kMaxParts) {
    array.fail(fmt::format("a state may have {} parts, not {}", ColumnTable::kMaxParts, width));
  }
  require_memory(30.0 * array.size(), "the array " + quote_excerpt(name));
  std::vector<Number> numbers;
  for (std::uint64_t left = array.size(); left > 0; left -= numbers.size()) {
    numbers.resize(std::min<std::uint64_t>(left, width << 12U));
    array.read(numbers);
    table.push(name, numbers, width);
  }
}

std::optional<NpyArray> open_if_useful(const NpzReader& archive, const std::string& name,
                                       const ColumnTable& table) {
  if (table.role_of(name)) return archive.open(name);
  try {
    NpyArray array = archive.open(name);
    // One without a role matters only if it may hold the flags that end episodes.
    if (array.shape().size() == 1 || table.may_need(name)) return array;
  } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): such as pickled notes.
  }
  return std::nullopt;
}

}  // namespace

void read_npz_log(InputFile& file, ColumnTable& table) {
  const NpzReader archive = NpzReader::from_bytes(file.name(), file.read_all());
  if (archive.arrays().empty()) {
    throw InputError({file.name()},
                     "this zip file holds no NumPy arrays; unpack it, or save a "
                     "spreadsheet as CSV");
  }
  for (const std::string& name : archive.arrays()) {
    std::optional<NpyArray> array = open_if_useful(archive, name, table);
    if (!array || array->shape().empty() || array->size() == 0) continue;
    if (array->type().is_integer()) {
      copy_array<std::int64_t>(*array, name, table);
    } else {
      copy_array<double>(*array, name, table);
    }
  }
  table.end_batch(0, false);
}

}  // namespace wireloom::tabular
