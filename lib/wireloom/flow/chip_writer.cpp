#include "wireloom/flow/chip_writer.h"

#include "wireloom/base/text.h"

namespace wireloom::flow {

void write_placed_def(OutputFile& out, Inputs& inputs, const Poses& poses,
                      formats::DefContent content, Monitor& monitor) {
  if (!inputs.def) return formats::write_def(out, *inputs.chip, poses);
  const std::size_t unrouted =
      formats::rewrite_def(out, inputs.original->open(), *inputs.def, *inputs.chip, poses, content);
  if (unrouted > 0)
    monitor.note("removed the wires of " + counted(unrouted, "net") + " whose pins have changed");
}

void write_placed_pl(OutputFile& out, Inputs& inputs, const Poses& poses, double scale) {
  if (!inputs.bookshelf)
    return formats::BookshelfWriter(*inputs.chip, poses, scale).write(out, ".pl");
  formats::rewrite_pl(out, inputs.original->open(), inputs.pl, *inputs.chip, poses, scale);
}

formats::ScriptContent script_content(const Chip& chip, const Poses& poses,
                                      std::span<const InstanceId> macros, OutputFormat format) {
  // OpenLane and LibreLane want every macro, while the scripts leave fixed ones alone.
  const bool all = format == OutputFormat::kOpenLane || format == OutputFormat::kLibreLane;
  formats::ScriptContent content;
  for (InstanceId id = 0; id < chip.instance_count(); ++id) {
    if (std::ranges::binary_search(macros, id) || (all && is_block(chip.master_of(id).kind)))
      content.macros.push_back(id);
  }
  for (chip::PortId id = 0; id < chip.ports.size(); ++id) {
    if (poses.ports[id] != chip.poses.ports[id]) content.ports.push_back(id);
  }
  return content;
}

void write_script(OutputFile& out, OutputFormat format, const Chip& chip, const Poses& poses,
                  const formats::ScriptContent& content, bool exact) {
  switch (format) {
    case OutputFormat::kOpenRoad:
      return formats::write_openroad_tcl(out, chip, poses, content, exact);
    case OutputFormat::kInnovus: return formats::write_innovus_tcl(out, chip, poses, content);
    case OutputFormat::kOpenLane:
      return formats::write_openlane_placement(out, chip, poses, content.macros);
    default: return formats::write_librelane_macros(out, chip, poses, content.macros);
  }
}

}  // namespace wireloom::flow
