#include "wireloom/partition/files/edge_list.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>

#include "wireloom/base/table_reader.h"
#include "wireloom/partition/files/rows.h"

namespace wireloom::partition {
namespace {

struct Edge {
  std::array<VertexId, 2> ends;  // The lower first.
  Weight weight;
  bool is_reversed;
};

// The last two are known only as what is neither a vertex nor a weight.
enum : std::size_t { kFrom, kTo, kWeight, kTime, kRowNumber, kOthers };

TableFormat edge_format() {
  return {.columns = {{{"source", "src", "from", "from_node_id", "source_id", "from_id", "u"}},
                      {{"target", "dst", "to", "destination", "dest", "to_node_id", "target_id",
                        "to_id", "v"}},
                      {{"weight", "weights", "w", "edge_weight", "wgt", "value", "count", "cost",
                        "capacity", "strength"},
                       false},
                      {{"timestamp", "time", "date", "datetime", "unixts", "year", "ts"}, false},
                      {{"id", "index", "edge_id", "row", "", "Unnamed: 0"}, false}},
          .bare_widths = {2, 3},
          .other_names = true,
          .inline_comments = true};
}

struct Columns {
  std::array<std::size_t, 2> ends = {kFrom, kTo};
  std::optional<std::size_t> weight;
};

// The table is at its first row.
Columns choose_columns(const TableReader& table) {
  std::vector<std::size_t> others;
  for (std::size_t column = kOthers; column < table.column_count(); ++column) {
    if (TableNumbers::is_number(table.text(column))) others.push_back(column);
  }
  // As in "id,neighbour".
  if (table.has(kRowNumber) && !table.name(kRowNumber).empty() &&
      others.size() + (table.has(kFrom) ? 1 : 0) + (table.has(kTo) ? 1 : 0) < 2) {
    others.insert(others.begin(), kRowNumber);
  }
  Columns columns;
  for (std::size_t& end : columns.ends) {
    if (table.has(end)) continue;
    if (others.empty()) table.fail("expected two columns of vertices, named source and target");
    end = others.front();
    others.erase(others.begin());
  }
  const bool is_named = columns.ends == std::array<std::size_t, 2>{kFrom, kTo};
  if (table.has(kWeight)) columns.weight = kWeight;
  if (others.empty() || (is_named && columns.weight)) return columns;
  table.fail(fmt::format(
      "cannot tell what the column {} is; name the vertices source and target and the weights "
      "weight, and remove other numbers",
      quote_excerpt(table.name(others.front()))));
}

// Whether a first line of these numbers would fit the other rows as their counts of vertices and
// edges, each edge listed once or both ways. Matrix Market gives the vertices twice.
bool may_be_counts(std::span<const Edge> edges, bool has_weight) {
  if (edges.size() < 3) return false;
  const Edge& first = edges[0];
  const Weight rest = std::ssize(edges) - 1;
  VertexId highest = 0;
  for (const Edge& edge : edges.subspan(1)) highest = std::max(highest, edge.ends[1]);
  const auto fits = [&](Weight vertices, Weight count) {
    return (count == rest || 2 * count == rest) && highest <= vertices;
  };
  if (has_weight) return first.ends[0] == first.ends[1] && fits(first.ends[0], first.weight);
  const std::size_t left = first.is_reversed ? 1 : 0;
  return fits(first.ends[left], first.ends[1 - left]) ||
         (first.ends[1] > highest + 1 && fits(first.ends[1 - left], first.ends[left]));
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
    for (const VertexId end : ends) graph.vertex_weights[end - first_vertex] = 1;
    if (ends[0] == ends[1]) continue;
    graph.add_net({{ends[0] - first_vertex, ends[1] - first_vertex}},
                  forward == backward ? forward : forward + backward);
  }
}

}  // namespace

Hypergraph read_edge_list(InputFile file, Monitor& monitor) {
  TableReader table(std::move(file), edge_format());
  if (!table.next_row()) table.fail("expected edges as 'FROM TO [WEIGHT]', found none");
  const Location first_row = table.location();
  const Columns columns = choose_columns(table);
  std::vector<Edge> edges;
  Weight total = 0;
  VertexId highest = 0;
  Location of_highest = first_row;
  do {
    const auto from = static_cast<VertexId>(table.whole(columns.ends[0], kMaxCount - 1));
    const auto to = static_cast<VertexId>(table.whole(columns.ends[1], kMaxCount - 1));
    const Weight weight = columns.weight ? table.whole(*columns.weight, kMaxTotalWeight) : 1;
    edges.push_back({{std::min(from, to), std::max(from, to)}, weight, from > to});
    total += 2 * weight;
    if (total > kMaxTotalWeight) table.fail("the weights add up to more than 10^18");
    if (std::ssize(edges) > kMaxCount / 2) table.fail("more than 1,000,000,000 edges");
    if (edges.back().ends[1] <= highest) continue;
    highest = edges.back().ends[1];
    of_highest.line = table.line();
  } while (table.next_row());
  if (!table.has_header() && may_be_counts(edges, columns.weight.has_value())) {
    throw InputError(first_row,
                     "this line may give the numbers of vertices and edges; if so put a # before "
                     "it, and if it is an edge put the header 'source target' above it");
  }
  if (highest > 2 * std::ssize(edges) + kMaxUnmentionedVertices) {
    throw InputError(of_highest,
                     fmt::format("vertex {} is far beyond what {} can reach; number the vertices "
                                 "without gaps",
                                 highest, counted(edges.size(), "edge")));
  }

  std::ranges::sort(edges, {}, &Edge::ends);
  const VertexId first_vertex = edges.front().ends[0] == 0 ? 0 : 1;
  Hypergraph graph;
  graph.vertex_weights.resize(highest - first_vertex + 1);
  add_merged(edges, first_vertex, graph);
  const std::size_t unused = std::ranges::count(graph.vertex_weights, 0);
  monitor.note(at_location(
      {first_row.file},
      fmt::format(
          "vertices {} to {}, and {}{}", first_vertex, highest,
          counted(graph.net_count(), "distinct edge"),
          unused > 0 ? fmt::format("; {} in no edge, and so without weight", unused) : "")));
  return graph;
}

}  // namespace wireloom::partition
