#include "wireloom/convert/classify.h"

#include "wireloom/formats/tally.h"

namespace wireloom::convert {

using formats::MasterClass;

bool Patterns::match(std::string_view name) {
  bool any = false;
  for (std::size_t i = 0; i < patterns_.size(); ++i) {
    if (matches_glob(patterns_[i], name)) any = used_[i] = true;
  }
  return any;
}

void Patterns::warn_of_unused(Monitor& monitor, std::string_view flag,
                              std::string_view noun) const {
  for (std::size_t i = 0; i < patterns_.size(); ++i) {
    if (!used_[i])
      monitor.warn(fmt::format("{} {} matches no {}", flag, quote_excerpt(patterns_[i]), noun));
  }
}

double row_height_um(const formats::Chip& chip) {
  double least = 0;
  const auto offer = [&](double height) {
    if (height > 0 && (least == 0 || height < least)) least = height;
  };
  for (const Row& row : chip.rows) offer(row.site_um.height);
  if (least > 0) return least;
  for (const formats::Site& site : chip.library.sites) offer(site.pad ? 0 : site.size_um.height);
  if (least > 0) return least;
  for (const formats::Master& master : chip.library.masters) offer(master.size_um.height);
  return least;
}

void classify_masters(formats::Chip& chip, const ReadOptions& options, Monitor& monitor) {
  constexpr double kTallestCellRows = 4;
  const double tallest_cell_um = kTallestCellRows * row_height_um(chip) + 1e-6;
  const bool named = chip.library.master_names.size() > 0;
  Patterns macros(options.macro_masters);
  Patterns cells(options.cell_masters);
  for (std::uint32_t id = 0; id < chip.library.masters.size(); ++id) {
    formats::Master& master = chip.library.masters[id];
    if (master.kind == MasterClass::kUnstated) {
      master.kind =
          master.size_um.height > tallest_cell_um ? MasterClass::kMacro : MasterClass::kCell;
    }
    const std::string_view name = named ? chip.library.master_names[id] : chip.instance_names[id];
    if (macros.match(name)) master.kind = MasterClass::kMacro;
    if (cells.match(name)) master.kind = MasterClass::kCell;
  }
  macros.warn_of_unused(monitor, "--as-macro", named ? "master" : "node");
  cells.warn_of_unused(monitor, "--as-cell", named ? "master" : "node");
}

void free_macros(formats::Chip& chip, const std::vector<std::string>& patterns,
                 const Box& canvas_um, Monitor& monitor) {
  constexpr double kTouchUm = 1e-6;
  Patterns freed(patterns);
  formats::Tally pads;
  for (std::uint32_t id = 0; id < chip.instances.size(); ++id) {
    if (!is_block(chip.master_of(id).kind) ||
        !freed.match(chip.style.plain(chip.instance_names[id])))
      continue;
    formats::Status& status = chip.instances[id].pose.status;
    if (status != formats::Status::kFixed) continue;
    if (!overlap(chip.box_um(id), canvas_um, kTouchUm) &&
        overlap(chip.box_um(id), chip.die_um, kTouchUm)) {
      pads.add(chip.style.plain(chip.instance_names[id]));
    } else {
      status = formats::Status::kPlaced;
    }
  }
  pads.warn(monitor, chip.file, "macro", "outside the core left fixed (see --canvas-from)");
  freed.warn_of_unused(monitor, "--free", "macro");
}

}  // namespace wireloom::convert
