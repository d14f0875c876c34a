#include "wireloom/partition/files/rows.h"

#include <fmt/format.h>

#include <charconv>

namespace wireloom::partition {

bool next_row(Scanner& scanner) {
  while (scanner.next_line()) {
    if (scanner.at_line_end() || !at_row_end(scanner)) return true;
  }
  return false;
}

bool next_filled_row(Scanner& scanner) {
  while (scanner.next_line()) {
    if (!at_row_end(scanner)) return true;
  }
  return false;
}

void expect_row_end(Scanner& scanner, std::string_view what) {
  if (at_row_end(scanner)) return;
  scanner.fail_expected(fmt::format("nothing after {}", what), scanner.next_word());
}

VertexId read_vertex(Scanner& scanner, VertexId vertices) {
  const std::string_view rest = scanner.rest();
  VertexId vertex = 0;
  const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), vertex);
  const std::size_t length = end - rest.data();
  if (error == std::errc() && vertex <= vertices && (length == rest.size() || is_blank(*end))) {
    if (vertex == 0) {
      scanner.fail("found vertex 0: the file seems to count from 0, but this format counts from 1");
    }
    scanner.advance(length);
    return vertex - 1;
  }
  return scanner.integer("a vertex", 1, vertices) - 1;
}

void WeightTotal::add(const Scanner& scanner, Weight weight, std::size_t times) {
  Weight product = 0;
  if (__builtin_mul_overflow(weight, times, &product) || product > kMaxTotalWeight - total_) {
    scanner.fail("the weights add up to more than 10^18; scale them down");
  }
  total_ += product;
}

}  // namespace wireloom::partition
