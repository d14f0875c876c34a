#include "wireloom/partition/files/edge_list.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include <cmath>
#include <utility>
#include "wireloom/base/numbers.h"
#include "wireloom/partition/files/rows.h"

namespace wireloom::partition {
namespace {

struct Edge {
  std::array<VertexId, 2> ends;  // The lower first.
  Weight weight;
  bool is_reversed;
  bool has_weight;
};

bool is_separator(char c) { return c == ',' || c == ';'; }

/// The next word, without the quotes and the separator that a spreadsheet puts around it.
std::string_view next_field(Scanner& scanner) {
  const std::string_view rest = scanner.rest();
  const auto* const end =
      std::ranges::find_if(rest, [](char c) { return is_blank(c) || is_separator(c); });
  const std::string_view field(rest.begin(), end);
  scanner.advance(field.size());
  if (!scanner.at_line_end() && is_separator(scanner.rest().front())) scanner.advance(1);
  const bool is_quoted = field.size() >= 2 && field.front() == '"' && field.back() == '"';
  return is_quoted ? field.substr(1, field.size() - 2) : field;
}

/// pandas writes whole numbers as "5.0", and NumPy as "5.000e+00". "5.000" may be five thousand.
std::optional<std::int64_t> parse_whole(std::string_view field) {
  if (field.ends_with(".0")) field.remove_suffix(2);
  if (const auto plain = parse_number<std::int64_t>(field)) return plain;
  const std::optional<double> value = parse_number<double>(field);
  if (!value || field.find_first_of("eE") == std::string_view::npos) return std::nullopt;
  if (*value != std::floor(*value) || std::abs(*value) > 0x1p53) return std::nullopt;
  return static_cast<std::int64_t>(*value);
}

/// A spreadsheet's error looks like a comment, and would drop an edge or its weight unseen.
bool at_comment_or_end(Scanner& scanner) {
  if (!at_row_end(scanner)) return false;
  for (const char* error : {"#N/A", "#REF!", "#VALUE!", "#DIV/0!", "#NAME?", "#NUM!", "#NULL!"}) {
    if (scanner.rest().starts_with(error)) scanner.fail_expected("a number", error);
  }
  return true;
}

std::int64_t read_field(Scanner& scanner, std::string_view what, std::int64_t max) {
  const std::string_view field = next_field(scanner);
  const std::optional<std::int64_t> value = parse_whole(field);
  if (!value || *value < 0 || *value > max) {
    scanner.fail_expected(fmt::format("{} in 0..{}", what, max), field);
  }
  return *value;
}

bool is_blank_row(std::string_view row) {
  return std::ranges::all_of(row, [](char c) { return is_blank(c) || is_separator(c); });
}

/// Column names, as in "source,target": nothing in them could be meant as a vertex.
bool is_heading(std::string_view row) {
  for (std::size_t i = 0; i < row.size(); ++i) {
    const bool is_in_name =
        i > 0 && (is_letter(row[i - 1]) || is_digit(row[i - 1]) || row[i - 1] == '_');
    if (is_digit(row[i]) && !is_in_name) return false;
  }
  return true;
}

void check_heading(Scanner& scanner) {
  constexpr std::array<std::string_view, 6> kVertexColumns = {"source", "src", "from",
                                                              "target", "dst", "to"};
  const std::array columns = {next_field(scanner), next_field(scanner), next_field(scanner)};
  if (columns[0].empty()) {
    scanner.fail("the first column has no name; if it numbers the rows, save the table without it");
  }
  const auto is_third = [&](std::string_view name) {
    return equals_ignoring_case(columns[2], name);
  };
  if (equals_ignoring_case(columns[0], "weight") || equals_ignoring_case(columns[1], "weight") ||
      std::ranges::any_of(kVertexColumns, is_third)) {
    scanner.fail("the columns must be in the order FROM, TO, WEIGHT");
  }
}

Edge read_edge(Scanner& scanner) {
  const auto from = static_cast<VertexId>(read_field(scanner, "a vertex", kMaxCount - 1));
  const auto to = static_cast<VertexId>(read_field(scanner, "a vertex", kMaxCount - 1));
  const bool has_weight = !at_comment_or_end(scanner) && !is_blank_row(scanner.rest());
  const Weight weight = has_weight ? read_field(scanner, "an edge weight", kMaxTotalWeight) : 1;
  if (!is_blank_row(scanner.rest())) expect_row_end(scanner, "the edge weight");
  return {{std::min(from, to), std::max(from, to)}, weight, from > to, has_weight};
}

/// `edges` must be sorted.
void add_merged(const std::vector<Edge>& edges, VertexId first_vertex, Hypergraph& graph) {
  for (auto edge = edges.begin(); edge != edges.end();) {
    const std::array<VertexId, 2> ends = edge->ends;
    Weight forward = 0;
    Weight backward = 0;
    for (; edge != edges.end() && edge->ends == ends; ++edge) {
      (edge->is_reversed ? backward : forward) += edge->weight;
    }
    if (ends[0] == ends[1]) continue;
    graph.add_net({{ends[0] - first_vertex, ends[1] - first_vertex}},
                  forward == backward ? forward : forward + backward);
  }
}

}  // namespace

Hypergraph read_edge_list(InputFile file, Monitor& monitor) {
  Scanner scanner(std::move(file));
  std::vector<Edge> edges;
  WeightTotal total;
  VertexId highest = 0;
  std::int64_t line_of_highest = 0;
  std::int64_t line_without_weight = 0;
  for (bool is_first = true; scanner.next_line();) {
    if (at_comment_or_end(scanner) || is_blank_row(scanner.rest())) continue;
    if (std::exchange(is_first, false) && is_heading(scanner.rest())) {
      check_heading(scanner);
      continue;
    }
    edges.push_back(read_edge(scanner));
    total.add(scanner, edges.back().weight, 2);
    if (!edges.back().has_weight && line_without_weight == 0)
      line_without_weight = scanner.line_number();
    if (std::ssize(edges) > kMaxCount / 2) scanner.fail("more than 1,000,000,000 edges");
    if (edges.back().ends[1] <= highest) continue;
    highest = edges.back().ends[1];
    line_of_highest = scanner.line_number();
  }
  if (edges.empty()) scanner.fail("expected edges as 'FROM TO [WEIGHT]', found none");
  const std::string& name = scanner.file().name();
  if (line_without_weight > 0 && std::ranges::any_of(edges, &Edge::has_weight)) {
    monitor.warn(
        at_location({name, line_without_weight},
                    "two numbers where other lines have three; taking a weight of 1 for all such"));
  }
  if (highest > 2 * std::ssize(edges) + kMaxUnmentionedVertices) {
    throw InputError({name, line_of_highest},
                     fmt::format("vertex {} is far beyond what {} can reach; number the vertices "
                                 "without gaps",
                                 highest, counted(edges.size(), "edge")));
  }

  std::ranges::sort(edges, {}, &Edge::ends);
  const VertexId first_vertex = edges.front().ends[0] == 0 ? 0 : 1;
  Hypergraph graph(highest - first_vertex + 1);
  add_merged(edges, first_vertex, graph);
  monitor.note(
      at_location({name, 0}, fmt::format("vertices {} to {}, and {}", first_vertex, highest,
                                         counted(graph.net_count(), "distinct edge"))));
  return graph;
}

}  // namespace wireloom::partition
