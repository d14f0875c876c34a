#include "wireloom/place/cells/chip/row_classes.h"

#include <map>
#include <tuple>

#include "wireloom/chip/core_outline.h"

namespace wireloom::place {
namespace {

// The parts of `row` that have rows of its kind above them, up to `top`.
void add_stacks(const chip::RowIndex::Kind& kind, chip::Row row, Length top, Length slack,
                std::vector<chip::Row>& stacks) {
  const Rect so_far = row.rect();
  if (so_far.y1 >= top - slack) return stacks.push_back(row);
  auto above = std::ranges::lower_bound(kind.rows, so_far.y1 - slack, {},
                                        [](const chip::Row& one) { return one.origin.y; });
  for (; above != kind.rows.end() && above->origin.y <= so_far.y1 + slack; ++above) {
    const Length first =
        std::max<Length>(0, chip::ceil_div(above->origin.x - slack - so_far.x0, row.step));
    const Length end = std::min<Length>(
        row.sites, chip::floor_div(above->rect().x1 + slack - so_far.x0, row.step));
    if (end <= first) continue;
    chip::Row part = row;
    part.origin.x += first * row.step;
    part.sites = static_cast<std::int32_t>(end - first);
    part.site_size.y += kind.size.y;
    add_stacks(kind, part, top, slack, stacks);
  }
}

std::vector<chip::Row> rows_for(const Chip& chip, const chip::RowIndex& index, chip::MasterId id) {
  const chip::Master& master = chip.library.masters[id];
  // Bookshelf states no symmetry.
  const OrientationSet allowed =
      chip.library.details.empty() ? OrientationSet::all() : cell_orientations(master);
  const std::vector<std::uint32_t> kinds = index.kinds_for(id);
  const chip::RowIndex::Kind& first = index.kinds()[kinds[0]];
  std::vector<chip::Row> stacks;
  for (const std::uint32_t number : kinds) {
    const chip::RowIndex::Kind& kind = index.kinds()[number];
    if (kind.size.y != first.size.y || kind.step != first.step) continue;
    for (chip::Row row : kind.rows) {
      const chip::RowIndex::Sides sides = index.sides_for_rails(id, number, row);
      const bool up =
          sides.upright && (allowed.has(Orientation::kN) || allowed.has(Orientation::kFN));
      const bool down =
          sides.upside_down && (allowed.has(Orientation::kFS) || allowed.has(Orientation::kS));
      if (!up && !down) continue;
      row.orientation =
          down && (!up || mirrors_y(row.orientation)) ? Orientation::kFS : Orientation::kN;
      add_stacks(kind, row, row.origin.y + master.size.y, chip::slack(chip), stacks);
    }
  }
  return stacks;
}

bool are_alike(const chip::Row& a, const chip::Row& b) {
  return a.rect() == b.rect() && a.step == b.step && a.orientation == b.orientation;
}

}  // namespace

std::uint32_t binding_region(const Chip& chip, InstanceId id) {
  const std::uint32_t region = chip.region_of(id);
  return region != chip::kNone && chip.regions[region].kind != chip::Region::Kind::kGuide
             ? region
             : chip::kNone;
}

std::vector<RowClass> row_classes(const Chip& chip, const chip::RowIndex& index,
                                  std::span<const InstanceId> cells) {
  // All that rows_for() looks at. Bookshelf has a master for each cell.
  using Traits = std::tuple<std::uint32_t, Length, std::string_view, std::optional<chip::Use>,
                            std::optional<chip::Use>, std::uint8_t>;
  std::map<Traits, std::size_t> class_of;
  std::vector<RowClass> classes;
  for (const InstanceId id : cells) {
    const chip::MasterDetail& detail = chip.detail_of(id);
    const std::uint32_t region = binding_region(chip, id);
    const auto [entry, is_new] =
        class_of.try_emplace({region, chip.master_of(id).size.y, detail.site, detail.bottom_rail,
                              detail.top_rail, cell_orientations(chip.master_of(id)).bits});
    if (is_new) {
      std::vector<chip::Row> rows = rows_for(chip, index, chip.masters[id]);
      entry->second = std::ranges::find_if(classes,
                                           [&](const RowClass& one) {
                                             return one.region == region &&
                                                    std::ranges::equal(one.rows, rows, are_alike);
                                           }) -
                      classes.begin();
      if (entry->second == classes.size()) classes.push_back({region, std::move(rows)});
    }
    classes[entry->second].cells.push_back(id);
  }
  std::ranges::stable_sort(classes, {}, [](const RowClass& one) {
    return std::tuple(one.region == chip::kNone, one.rows.empty() ? 0 : -one.rows[0].site_size.y,
                      one.rows.size());
  });
  return classes;
}

}  // namespace wireloom::place
