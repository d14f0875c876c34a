#include "wireloom/chip/row_index.h"

#include <map>
#include <numeric>

#include "wireloom/chip/core_outline.h"

namespace wireloom::chip {
namespace {

void join_rows(std::vector<Row>& rows, Length slack) {
  std::ranges::stable_sort(rows, {},
                           [](const Row& row) { return std::pair(row.origin.y, row.origin.x); });
  std::vector<Row> joined;
  for (const Row& row : rows) {
    Row* last = joined.empty() ? nullptr : &joined.back();
    const bool runs_on =
        last != nullptr && last->origin.y == row.origin.y &&
        mirrors_y(last->orientation) == mirrors_y(row.orientation) &&
        std::abs(last->origin.x + last->sites * last->step - row.origin.x) <= slack &&
        last->sites <= INT32_MAX - row.sites;
    if (runs_on) {
      last->sites += row.sites;
    } else {
      joined.push_back(row);
    }
  }
  rows = std::move(joined);
}

}  // namespace

RowIndex::RowIndex(const Chip& chip) : chip_(chip), slack_(slack(chip)) {
  std::map<std::tuple<std::uint32_t, Xy, Length>, Kind> by_key;
  for (const Row& row : chip.rows) {
    by_key.try_emplace({row.site, row.site_size, row.step}, Kind{row.site, row.site_size, row.step})
        .first->second.rows.push_back(row);
  }
  for (auto& [key, kind] : by_key) {
    join_rows(kind.rows, slack_);
    learn_rails(kind);
    kinds_.push_back(std::move(kind));
  }
  std::ranges::stable_sort(kinds_, {}, [](const Kind& kind) {
    return -std::accumulate(kind.rows.begin(), kind.rows.end(), 0.0,
                            [](double sum, const Row& row) { return sum + row.sites; });
  });
  const auto fills_one_site = [&](const Master& master) {
    return is_cell(master.kind) && master.size.x == kinds_[0].step;
  };
  forbids_one_site_gaps_ = !kinds_.empty() && !chip.library.details.empty() &&
                           std::ranges::none_of(chip.library.masters, fills_one_site);
}

// As most of the cells of that height have them.
void RowIndex::learn_rails(Kind& kind) const {
  std::map<std::pair<Use, Use>, int> votes;
  for (MasterId master = 0; master < chip_.library.details.size(); ++master) {
    const MasterDetail& detail = chip_.library.details[master];
    if (chip_.library.masters[master].size.y == kind.size.y && detail.bottom_rail &&
        detail.top_rail)
      ++votes[{*detail.bottom_rail, *detail.top_rail}];
  }
  if (votes.empty()) return;
  std::tie(kind.bottom_rail, kind.top_rail) =
      std::ranges::max_element(votes, {}, [](const auto& vote) { return vote.second; })->first;
}

std::vector<std::uint32_t> RowIndex::kinds_for(MasterId master) const {
  const Length height = chip_.library.masters[master].size.y;
  const std::optional<std::uint32_t> site =
      chip_.library.site_names.find(chip_.library.detail(master).site);
  const auto misfit = [&](const Kind& kind) {
    const bool stacks =
        height + slack_ >= kind.size.y && (height + slack_) % kind.size.y <= 2 * slack_;
    return kind.site == site && stacks ? 0 : stacks ? 1 : kind.size.y > height ? 2 : 3;
  };
  std::vector<std::uint32_t> best;
  int least = INT32_MAX;
  for (std::uint32_t kind = 0; kind < kinds_.size(); ++kind) {
    const int own = misfit(kinds_[kind]);
    if (own < least) best.clear();
    least = std::min(least, own);
    if (own == least) best.push_back(kind);
  }
  return best;
}

const Row* RowIndex::find(std::uint32_t kind, Xy at) const {
  const std::vector<Row>& rows = kinds_[kind].rows;
  const auto key = [](const Row& row) { return std::pair(row.origin.y, row.origin.x); };
  const auto level = std::ranges::lower_bound(rows, std::pair(at.y - slack_, INT64_MIN), {}, key);
  if (level == rows.end() || level->origin.y > at.y + slack_) return nullptr;
  const auto after = std::ranges::upper_bound(level, rows.end(),
                                              std::pair(level->origin.y, at.x + slack_), {}, key);
  return after != level && std::prev(after)->rect().x1 > at.x + slack_ ? &*std::prev(after)
                                                                       : nullptr;
}

bool RowIndex::underlies(std::uint32_t kind, const Rect& cell) const {
  for (Length y = cell.y0; y < cell.y1 - slack_; y += kinds_[kind].size.y) {
    for (Length x = cell.x0; x < cell.x1 - slack_;) {
      const Row* row = find(kind, {x, y});
      if (row == nullptr) return false;
      x = row->rect().x1;
    }
  }
  return true;
}

RowIndex::Sides RowIndex::sides_for_rails(MasterId master, std::uint32_t kind,
                                          const Row& row) const {
  const MasterDetail& detail = chip_.library.detail(master);
  const bool flipped = mirrors_y(row.orientation);
  if (!detail.bottom_rail || !detail.top_rail) {
    // Over an even number of rows a cell has the same rail at top and bottom, so no flip helps it.
    const Length levels = ceil_div(chip_.library.masters[master].size.y - slack_, row.site_size.y);
    return levels % 2 == 0 ? Sides{!flipped, !flipped} : Sides{!flipped, flipped};
  }
  // The rails are drawn along the lowest rows, which taller ones only overlay.
  const Row* base = &row;
  for (std::uint32_t other = 0; other < kinds_.size(); ++other) {
    const Row* under = kinds_[other].size.y < base->site_size.y ? find(other, row.origin) : nullptr;
    if (under != nullptr) std::tie(base, kind) = std::pair(under, other);
  }
  const Use rail = mirrors_y(base->orientation) ? kinds_[kind].top_rail : kinds_[kind].bottom_rail;
  return {detail.bottom_rail == rail, detail.top_rail == rail};
}

OrientationSet cell_orientations(const Master& master) {
  return (master.symmetry == Symmetry{} ? Symmetry{.x = true} : master.symmetry).orientations();
}

bool edges_may_face(const Library& library, std::span<const std::uint32_t> first,
                    std::span<const std::uint32_t> second, Length gap) {
  const auto is_of = [](std::span<const std::uint32_t> types, std::uint32_t type) {
    return type == EdgeSpacing::kUntyped ? types.empty() : std::ranges::count(types, type) > 0;
  };
  return std::ranges::none_of(library.edge_spacings, [&](const EdgeSpacing& rule) {
    const bool applies = (is_of(first, rule.first) && is_of(second, rule.second)) ||
                         (is_of(first, rule.second) && is_of(second, rule.first));
    return applies &&
           (rule.exact ? gap == rule.spacing : gap < rule.spacing && (gap > 0 || !rule.may_abut));
  });
}

}  // namespace wireloom::chip
