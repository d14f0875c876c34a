#include "wireloom/formats/cluster_map_file.h"

#include "wireloom/base/scanner.h"
#include "wireloom/base/table_cell.h"

namespace wireloom::formats {
namespace {

constexpr std::string_view kSignature = "# Wireloom cluster map, version";
constexpr int kVersion = 1;
constexpr NodeId kMissing = UINT32_MAX;

// A spreadsheet would run a formula, or take a quotation mark for the start of a long cell. Rows
// that have such a name bare are read through this too.
std::string as_text(std::string_view word) {
  if (!starts_formula(word) && !word.starts_with('"')) return std::string(word);
  return fmt::format("\\x{:02x}{}", word[0], word.substr(1));
}

// Blanks are escaped too, so that a row is two words.
std::string spelling(std::string_view name) {
  std::string word = printable(name);
  for (auto at = word.find(' '); at != std::string::npos; at = word.find(' ', at)) {
    word.replace(at, 1, "\\x20");
  }
  return as_text(word);
}

// Finds nodes by their names as the file spells them.
class SpelledNodes {
 public:
  explicit SpelledNodes(const Netlist& netlist) : netlist_(netlist) {
    for (NodeId node = 0; node < netlist.node_count(); ++node) {
      if (names_.intern(spelling(netlist.name[node])) == nodes_.size()) nodes_.push_back(node);
    }
  }

  [[nodiscard]] NodeId find(std::string_view name, NodeKind kind) const {
    const std::optional<std::uint32_t> id = names_.find(as_text(name));
    return id && netlist_.kind[nodes_[*id]] == kind ? nodes_[*id] : kMissing;
  }

 private:
  const Netlist& netlist_;
  NameTable names_;
  std::vector<NodeId> nodes_;
};

void read_version(Scanner& scanner) {
  bool more = scanner.next_line();
  while (more && scanner.at_line_end()) more = scanner.next_line();
  if (!more || !scanner.rest().starts_with(kSignature)) {
    scanner.fail("this is not a cluster map, as netlist-group --map-out writes it");
  }
  scanner.advance(kSignature.size());
  const std::int64_t version = scanner.integer("a version", 1, INT32_MAX);
  if (version > kVersion) {
    scanner.fail(fmt::format("version {} of the cluster map needs a newer Wireloom", version));
  }
}

}  // namespace

void write_cluster_map(OutputFile& out, const Netlist& flat, const Netlist& clustered,
                       const ClusterMap& map) {
  out.print("{} {}\ncell\tcluster\n", kSignature, kVersion);
  for (NodeId node = 0; node < flat.node_count(); ++node) {
    if (flat.kind[node] != NodeKind::kCell) continue;
    out.print("{}\t{}\n", spelling(flat.name[node]), spelling(clustered.name[map[node]]));
  }
}

ClusterMap read_cluster_map(InputFile file, const Netlist& flat, const Netlist& clustered) {
  Scanner scanner(std::move(file));
  read_version(scanner);
  const SpelledNodes in_flat(flat);
  const SpelledNodes in_clustered(clustered);
  ClusterMap map(flat.node_count(), kMissing);
  while (scanner.next_line()) {
    const std::string_view row = trim(scanner.line());
    const std::string_view cell_name = scanner.next_word();
    const std::string_view cluster_name = scanner.next_word();
    const NodeId cell = in_flat.find(cell_name, NodeKind::kCell);
    const bool heading = cell_name == "cell" && cluster_name == "cluster";
    if (row.empty() || heading || (row[0] == '#' && cell == kMissing)) continue;
    if (cluster_name.empty() || !scanner.at_line_end()) {
      scanner.fail_expected("a cell and its cluster", row);
    }
    if (cell == kMissing) scanner.fail_expected("a cell of the flat netlist", cell_name);
    if (map[cell] != kMissing) {
      scanner.fail(fmt::format("{} is listed twice", quote_excerpt(cell_name)));
    }
    map[cell] = in_clustered.find(cluster_name, NodeKind::kSoftMacro);
    if (map[cell] == kMissing) {
      scanner.fail_expected("a soft macro of the clustered netlist", cluster_name);
    }
  }
  for (NodeId node = 0; node < flat.node_count(); ++node) {
    const bool is_cell = flat.kind[node] == NodeKind::kCell;
    if (!is_cell) map[node] = in_clustered.find(spelling(flat.name[node]), flat.kind[node]);
    if (map[node] != kMissing) continue;
    throw InputError({scanner.file().name()}, fmt::format("{} of the flat netlist is not in the {}",
                                                          quote_excerpt(flat.name[node]),
                                                          is_cell ? "map" : "clustered netlist"));
  }
  return map;
}

}  // namespace wireloom::formats
