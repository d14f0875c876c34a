#include <fmt/format.h>

#include <array>

#include "wireloom/formats/lefdef/def_words.h"

namespace wireloom::formats {
namespace {

constexpr std::size_t kMaxRows = 10'000'000;

void read_die(DefWords& in, Chip& chip) {
  const std::vector<Point> vertices = in.points();
  chip.die_um = bounding_box(vertices);
  if (vertices.size() == 3) in.fail("DIEAREA needs two corners, or four or more vertices");
  for (const Box& box : polygon_boxes(vertices, false)) {
    chip.blockages.push_back({box, ChipBlockage::kOutsideDie});
  }
  in.expect(';');
}

void read_row(DefWords& in, Chip& chip) {
  in.word("a row's name");
  const std::string site_name(in.word("a site"));
  const std::optional<std::uint32_t> site = chip.library.site_names.find(site_name);
  if (!site) {
    in.fail(fmt::format("no LEF defines the site {}; add the technology LEF with --lef",
                        quote_excerpt(site_name)));
  }
  Row row;
  row.origin_um.x = in.length("a coordinate");
  row.origin_um.y = in.length("a coordinate");
  row.orientation = in.orientation();
  row.site_um = turned(chip.library.sites[*site].size_um, row.orientation);
  std::size_t copies = 1;
  Point step;
  if (in.accept("DO")) {
    row.sites = std::max(1, static_cast<int>(in.number("a count", 0, INT32_MAX)));
    in.expect("BY");
    copies = std::max(1.0, in.number("a count", 0, kMaxRows));
    if (in.accept("STEP")) {
      step.x = tidy(in.length("a step", 0));
      step.y = tidy(in.length("a step", 0));
    }
  }
  row.step_um = step.x > 0 ? step.x : row.site_um.width;
  if (step.y == 0) step.y = row.site_um.height;
  in.skip_statement();
  if (chip.library.sites[*site].pad) return;
  if (chip.rows.size() + copies > kMaxRows) in.fail(fmt::format("more than {} rows", kMaxRows));
  if (std::max(row.sites * row.step_um, copies * step.y) > kMaxLengthUm)
    in.fail("the row is too long");
  if (chip.rows.empty()) chip.site = site_name;
  for (std::size_t copy = 0; copy < copies; ++copy) {
    chip.rows.push_back(row);
    row.origin_um.y = tidy(row.origin_um.y + step.y);
  }
}

void read_tracks(DefWords& in, Chip& chip) {
  Tracks tracks;
  tracks.vertical = in.accept("X");
  if (!tracks.vertical) in.expect("Y");
  tracks.start_um = in.length("a coordinate");
  in.expect("DO");
  tracks.count = static_cast<int>(in.number("a count", 0, INT32_MAX));
  in.expect("STEP");
  tracks.step_um = tidy(in.length("a step", 0));
  for (bool layers = false; !in.accept(';');) {
    const std::string_view word = in.word("';'");
    if (layers && tracks.count > 0 && tracks.step_um > 0) {
      tracks.layer = word;
      chip.tracks.push_back(tracks);
    }
    layers |= is(word, "LAYER");
  }
}

void read_blockage(DefWords& in, Chip& chip) {
  if (!in.accept("PLACEMENT")) {
    ++chip.ignored["routing blockage"];
    return in.skip_statement();
  }
  ChipBlockage blockage;
  std::vector<Box> boxes;
  while (!in.accept(';')) {
    in.accept('+');
    const std::string_view key = in.word("RECT or POLYGON");
    if (is(key, "RECT") || is(key, "POLYGON")) {
      for (const Box& box : polygon_boxes(in.points(), true)) boxes.push_back(box);
    } else if (is(key, "SOFT") || is(key, "PARTIAL")) {
      blockage.hard = false;
      blockage.rate =
          is(key, "SOFT") ? ChipBlockage::kSoft : tidy(1 - in.number("a density", 0, 100) / 100);
    } else if (is(key, "COMPONENT")) {
      const std::string_view name = in.word("a component");
      blockage.instance = chip.instance_names.find(name);
      if (!blockage.instance) in.fail(fmt::format("there is no component {}", quote_excerpt(name)));
    } else if (!is(key, "PUSHDOWN")) {
      in.fail_expected("RECT, POLYGON, SOFT, PARTIAL, COMPONENT or PUSHDOWN", key);
    }
  }
  for (const Box& box : boxes) {
    blockage.box_um = box;
    blockage.rate = std::min(blockage.rate, ChipBlockage::kHard);
    if (blockage.rate > 0) chip.blockages.push_back(blockage);
  }
}

void read_region(DefWords& in, Chip& chip) {
  Fence fence{std::string(in.word("a region's name")), {}};
  while (in.peek() == '(') {
    const std::array<Point, 2> corners = {in.point(), in.point()};
    const Box box = bounding_box(corners);
    if (box.size().area() > 0) fence.boxes_um.push_back(box);
  }
  bool binding = !fence.boxes_um.empty();
  for (auto key = in.next_option(); !key.empty(); key = in.next_option()) {
    if (is(key, "TYPE") && in.accept("GUIDE")) binding = false;
  }
  if (binding) {
    chip.fences.push_back(std::move(fence));
  } else {
    ++chip.ignored["guide region"];
  }
}

}  // namespace

bool read_def_floorplan(std::string_view keyword, DefWords& in, Chip& chip, Monitor& monitor) {
  if (is(keyword, "ROW")) {
    read_row(in, chip);
  } else if (is(keyword, "TRACKS")) {
    read_tracks(in, chip);
  } else if (is(keyword, "DIEAREA")) {
    read_die(in, chip);
  } else if (is(keyword, "BLOCKAGES")) {
    in.section("BLOCKAGES", monitor, [&] { read_blockage(in, chip); });
  } else if (is(keyword, "REGIONS")) {
    in.section("REGIONS", monitor, [&] { read_region(in, chip); });
  } else {
    return false;
  }
  return true;
}

}  // namespace wireloom::formats
