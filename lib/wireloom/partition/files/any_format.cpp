#include "wireloom/partition/files/any_format.h"

#include <fmt/format.h>

#include <array>

#include "wireloom/partition/files/edge_list.h"
#include "wireloom/partition/files/hmetis.h"
#include "wireloom/partition/files/rows.h"

namespace wireloom::partition {
namespace {

std::optional<Format> format_by_extension(std::string_view name) {
  constexpr std::array<std::pair<std::string_view, Format>, 10> kExtensions = {{
      {".hgr", Format::kHmetis},
      {".hmetis", Format::kHmetis},
      {".graph", Format::kMetis},
      {".metis", Format::kMetis},
      {".chaco", Format::kMetis},
      {".edges", Format::kEdgeList},
      {".edgelist", Format::kEdgeList},
      {".el", Format::kEdgeList},
      {".csv", Format::kEdgeList},
      {".tsv", Format::kEdgeList},
  }};
  if (name.ends_with(".gz")) name.remove_suffix(3);
  const std::string_view extension = name.substr(std::min(name.rfind('.'), name.size()));
  for (const auto& [known, format] : kExtensions) {
    if (equals_ignoring_case(extension, known)) return format;
  }
  return std::nullopt;
}

Instance read_as(Format format, InputFile file, Monitor& monitor) {
  if (format == Format::kHmetis) return {format, read_hmetis(std::move(file), monitor), {}};
  if (format == Format::kEdgeList) return {format, read_edge_list(std::move(file), monitor), {}};
  MetisGraph metis = read_metis(std::move(file));
  return {format, std::move(metis.graph), std::move(metis.sizes)};
}

/// The whole text, unless its first number shows that it is neither format.
std::string read_text(InputFile file) {
  Scanner scanner(std::move(file));
  std::string text;
  for (bool has_header = false; scanner.next_line();) {
    if (!has_header && !at_row_end(scanner)) {
      scanner.integer("an hMETIS or METIS header, which begins with a count", 0, kMaxCount);
      has_header = true;
    }
    text += scanner.line();
    text += '\n';
  }
  return text;
}

Instance read_by_content(InputFile file, Monitor& monitor) {
  const std::string name = file.name();
  const std::string text = read_text(std::move(file));
  std::string faults;
  const auto attempt = [&](Format format, std::string_view label,
                           Monitor& listener) -> std::optional<Instance> {
    try {
      return read_as(format, InputFile::from_text(name, text), listener);
    } catch (const InputError& error) {
      faults += fmt::format("\n  as {}: {}", label, error.what());
      return std::nullopt;
    }
  };
  std::optional<Instance> graph = attempt(Format::kMetis, "a METIS graph", Monitor::silent());
  // Most graphs also parse as a hypergraph. With more edges than vertices, though, that would be
  // one whose last vertices are all unused and whose nets happen to be symmetric.
  if (graph && graph->hypergraph.net_count() > graph->hypergraph.vertex_count()) {
    return std::move(*graph);
  }
  std::optional<Instance> hypergraph =
      attempt(Format::kHmetis, "an hMETIS hypergraph", graph ? Monitor::silent() : monitor);
  if (graph && hypergraph) {
    throw InputError({name, 0},
                     "this is both an hMETIS hypergraph and a METIS graph; choose with --format");
  }
  if (graph) return std::move(*graph);
  if (hypergraph) return std::move(*hypergraph);
  throw InputError({name, 0}, "fits no format (an edge list needs --format edges)" + faults);
}

}  // namespace

Instance read_instance(InputFile file, std::optional<Format> format, Monitor& monitor) {
  if (!format) format = format_by_extension(file.name());
  return format ? read_as(*format, std::move(file), monitor)
                : read_by_content(std::move(file), monitor);
}

}  // namespace wireloom::partition
