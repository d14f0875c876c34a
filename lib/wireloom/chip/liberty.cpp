#include "wireloom/chip/liberty.h"

namespace wireloom::chip {

double Table::at(double row, double column) const {
  const auto [i, down] = locate(rows, static_cast<float>(row));
  const auto [j, across] = locate(columns, static_cast<float>(column));
  const float* upper = &values[i * columns.size() + j];
  const float* lower = upper + columns.size();
  const double first = upper[0] + double{across} * (upper[1] - upper[0]);
  return first + down * (lower[0] + double{across} * (lower[1] - lower[0]) - first);
}

bool Cell::is_buffer() const {
  if (pins.size() != 2 || arcs.empty()) return false;
  const std::int32_t in = pins[0].direction == Direction::kInput ? 0 : 1;
  const CellPin& out = pins[1 - in];
  return pins[in].direction == Direction::kInput && out.direction == Direction::kOutput &&
         out.function.postfix == std::vector{in} && out.three_state.empty();
}

const CellLibrary& Liberty::main_library() const {
  static const CellLibrary kNoLibrary;
  if (libraries.empty()) return kNoLibrary;
  std::vector<std::size_t> counts(libraries.size());
  for (const Cell& cell : cells) ++counts[cell.library];
  return libraries[std::ranges::max_element(counts) - counts.begin()];
}

}  // namespace wireloom::chip
