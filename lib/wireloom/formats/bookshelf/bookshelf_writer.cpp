#include "wireloom/base/numbers.h"
#include "wireloom/base/text.h"
#include "wireloom/base/unique_names.h"
#include "wireloom/formats/bookshelf/bookshelf.h"

namespace wireloom::formats {
namespace {

// With no more digits than the database keeps.
std::string length(Length value, double scale) {
  const double per_unit =
      std::pow(10.0, std::max(0.0, 8 - std::ceil(std::log10(std::max(scale, 1.0)))));
  return format_decimal(std::round(to_um(value) * scale * per_unit) / per_unit + 0.0);
}

std::string position(const Pose& pose, double scale) {
  return fmt::format("{} {} : {}", length(pose.corner.x, scale), length(pose.corner.y, scale),
                     orientation_name(pose.orientation));
}

std::string as_word(std::string name) {
  std::replace_if(
      name.begin(), name.end(), [](char c) { return is_blank(c) || c == 0; }, '_');
  if (name.starts_with('#') || name.starts_with(':')) name[0] = '_';
  return name;
}

}  // namespace

struct BookshelfWriter::Node {
  Xy size;
  Pose pose;
  bool transparent;
};

BookshelfWriter::BookshelfWriter(const Chip& chip, const Poses& poses, double scale)
    : chip_(chip), poses_(poses), scale_(scale) {
  UniqueNames unique;
  for (std::uint32_t id = 0; id < chip.instance_count(); ++id) {
    names_.push_back(unique.take(as_word(chip.style.plain(chip.instance_names[id]))));
  }
  for (std::uint32_t id = 0; id < chip.ports.size(); ++id) {
    names_.push_back(unique.take(as_word(chip.style.plain(chip.port_names[id]))));
  }
  for (const chip::Blockage& blockage : chip.blockages) {
    if (!blockage.is_hard() || blockage.instance) continue;
    names_.push_back(unique.take(fmt::format("blockage{}", blockages_.size())));
    blockages_.push_back(blockage.rect);
  }
}

BookshelfWriter::Node BookshelfWriter::node(std::size_t index) const {
  if (index < chip_.instance_count()) {
    const chip::Master& master = chip_.master_of(index);
    const bool transparent =
        master.kind == MasterClass::kCover || master.kind == MasterClass::kTerminal;
    return {master.size, poses_[index], transparent};
  }
  index -= chip_.instance_count();
  if (index < chip_.ports.size()) {
    const std::optional<Xy> at = poses_.ports[index].position();
    return {
        {}, {at.value_or(Xy{}), Orientation::kN, at ? Status::kFixed : Status::kUnplaced}, true};
  }
  const Rect& box = blockages_[index - chip_.ports.size()];
  return {box.size(), {{box.x0, box.y0}, Orientation::kN, Status::kFixed}, false};
}

void BookshelfWriter::write_nodes(OutputFile& out) const {
  // A fixed cell is no terminal, or it would be read as a macro or a port; the .pl fixes it.
  const auto flag = [&](std::size_t index) -> std::string_view {
    const Node one = node(index);
    const bool cell = index < chip_.instance_count() && is_cell(chip_.master_of(index).kind);
    return one.transparent ? " terminal_NI" : is_fixed(one.pose.status) && !cell ? " terminal" : "";
  };
  std::size_t terminals = 0;
  for (std::size_t index = 0; index < names_.size(); ++index)
    terminals += flag(index).empty() ? 0 : 1;
  out.print("NumNodes : {}\nNumTerminals : {}\n", names_.size(), terminals);
  for (std::size_t index = 0; index < names_.size(); ++index) {
    const Xy size = node(index).size;
    out.print("  {} {} {}{}\n", names_[index], length(size.x, scale_), length(size.y, scale_),
              flag(index));
  }
}

void BookshelfWriter::write_nets(OutputFile& out) const {
  const chip::Nets& nets = chip_.nets;
  out.print("NumNets : {}\nNumPins : {}\n", nets.count(), nets.connections.size());
  for (NetId net = 0; net < nets.count(); ++net) {
    out.print("NetDegree : {} n{}\n", nets[net].size(), net);
    for (const Connection c : nets[net]) {
      // A design's input drives its net.
      const char direction = c.is_port()
                                 ? "OIB"[static_cast<int>(chip_.ports[c.pin].direction)]
                                 : "IOB"[static_cast<int>(chip_.library.pins[c.pin].direction)];
      const Xy offset = c.is_port() ? Xy{} : chip_.library.pins[c.pin].offset;
      out.print("  {} {} : {} {}\n",
                names_[c.is_port() ? chip_.instance_count() + c.pin : c.instance], direction,
                length(offset.x, scale_), length(offset.y, scale_));
    }
  }
}

void BookshelfWriter::write_weights(OutputFile& out) const {
  for (NetId net = 0; net < chip_.nets.count(); ++net) {
    if (chip_.nets.weight[net] != 1)
      out.print("n{} {}\n", net, format_decimal(chip_.nets.weight[net]));
  }
}

void BookshelfWriter::write_positions(OutputFile& out) const {
  for (std::size_t index = 0; index < names_.size(); ++index) {
    const Node one = node(index);
    if (one.transparent && one.pose.status == Status::kUnplaced) continue;
    out.print("{} {}{}\n", names_[index], position(one.pose, scale_),
              one.transparent             ? " /FIXED_NI"
              : is_fixed(one.pose.status) ? " /FIXED"
                                          : "");
  }
}

void BookshelfWriter::write_rows(OutputFile& out) const {
  out.print("NumRows : {}\n", chip_.rows.size());
  for (const chip::Row& row : chip_.rows) {
    out.print(
        "CoreRow Horizontal\n  Coordinate : {}\n  Height : {}\n  Sitewidth : {}\n  Sitespacing : "
        "{}\n"
        "  Siteorient : {}\n  Sitesymmetry : Y\n  SubrowOrigin : {} NumSites : {}\nEnd\n",
        length(row.origin.y, scale_), length(row.site_size.y, scale_),
        length(row.site_size.x, scale_), length(row.step, scale_),
        orientation_name(row.orientation), length(row.origin.x, scale_), row.sites);
  }
}

void BookshelfWriter::write(OutputFile& out, std::string_view extension) const {
  out.print("UCLA {} 1.0\n\n", extension.substr(1));
  if (extension == ".nodes") write_nodes(out);
  if (extension == ".nets") write_nets(out);
  if (extension == ".wts") write_weights(out);
  if (extension == ".pl") write_positions(out);
  if (extension == ".scl") write_rows(out);
}

void rewrite_pl(OutputFile& out, InputFile original, const PlText& text, const Chip& chip,
                const Poses& poses, double scale) {
  std::vector<std::uint32_t> listed;
  std::string appended;
  for (InstanceId id = 0; id < chip.instance_count(); ++id) {
    if (poses[id] == chip.poses[id]) continue;
    if (text.entries[id].listed) {
      listed.push_back(id);
    } else {
      appended += fmt::format("{} {}\n", chip.instance_names[id], position(poses[id], scale));
    }
  }
  std::sort(listed.begin(), listed.end(), [&](auto a, auto b) {
    return text.entries[a].position.begin < text.entries[b].position.begin;
  });
  Splicer splicer(std::move(original), out);
  for (const std::uint32_t id : listed)
    splicer.replace(text.entries[id].position, position(poses[id], scale));
  splicer.finish(text.bytes);
  if (!appended.empty() && !text.ends_in_newline) out.write("\n");
  out.write(appended);
}

}  // namespace wireloom::formats
