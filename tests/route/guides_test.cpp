// The check here knows only the text of the guides and the shapes of the pins.

#include "wireloom/route/guides.h"

#include <doctest/doctest.h>

#include <map>
#include <sstream>

#include "route/support.h"

namespace wireloom::route {
namespace {

using Guides = std::map<std::string, std::vector<chip::Shape>>;

Guides parse_guides(const chip::Chip& chip, const std::string& text) {
  Guides guides;
  std::istringstream in(text);
  for (std::string name, line; std::getline(in, name);) {
    REQUIRE_FALSE(guides.contains(name));
    REQUIRE((std::getline(in, line) && line == "("));
    while (std::getline(in, line) && line != ")") {
      chip::Rect r;
      std::string layer;
      std::istringstream(line) >> r.x0 >> r.y0 >> r.x1 >> r.y1 >> layer;
      const chip::Length unit = chip::kMicron / chip.library.units_per_um;
      guides[name].push_back({chip.library.layer_names.find(layer).value(),
                              {r.x0 * unit, r.y0 * unit, r.x1 * unit, r.y1 * unit}});
    }
  }
  return guides;
}

bool are_connected(const chip::Chip& chip, std::vector<chip::Shape> shapes) {
  std::size_t reached = 1;
  for (std::size_t from = 0; from < reached; ++from) {
    for (std::size_t to = reached; to < shapes.size(); ++to) {
      const int levels = chip.library.layers[shapes[from].layer].level -
                         chip.library.layers[shapes[to].layer].level;
      if (std::abs(levels) <= 1 && overlap(shapes[from].rect, shapes[to].rect))
        std::swap(shapes[reached++], shapes[to]);
    }
  }
  return reached == shapes.size();
}

bool is_covered(const chip::Chip& chip, chip::Connection pin, std::span<const chip::Shape> guides) {
  std::vector<chip::Shape> shapes;
  if (pin.is_port()) {
    shapes = chip.poses.ports[pin.pin].shapes;
  } else {
    for (const auto& [layer, rect] : chip.library.shapes_of(chip.library.pins[pin.pin]))
      shapes.push_back({layer, chip.placed(pin.instance, chip.poses[pin.instance], rect)});
  }
  return std::ranges::any_of(shapes, [&](const chip::Shape& shape) {
    return std::ranges::any_of(guides, [&](const chip::Shape& guide) {
      return guide.layer == shape.layer && overlap(guide.rect, shape.rect);
    });
  });
}

int count_faults(const chip::Chip& chip, const Guides& guides) {
  int faults = 0;
  for (NetId net = 0; net < chip.nets.count(); ++net) {
    if (chip.nets[net].size() < 2) continue;
    const std::vector<chip::Shape>& own = guides.at(std::string(chip.nets.name[net]));
    faults += are_connected(chip, own) ? 0 : 1;
    for (const chip::Connection pin : chip.nets[net]) faults += is_covered(chip, pin, own) ? 0 : 1;
    for (const chip::Shape& guide : own) faults += contains(chip.die, guide.rect) ? 0 : 1;
  }
  return faults;
}

std::string guides_text(const chip::Chip& chip) {
  const Router router(chip);
  OutputFile out = OutputFile::in_memory();
  write_guides(out, chip, router.stack(), *route_as_read(router).routes, 3);
  return out.text();
}

TEST_CASE("guides are connected and cover every pin, also where wires overflow") {
  for (const std::string& settings : {std::string(), adjusted(0.4), adjusted(0.9),
                                      std::string("set_routing_layers -signal m3-m4"),
                                      std::string("set_routing_layers -signal m1-m2")}) {
    CAPTURE(settings);
    const chip::Chip chip = mesh_chip(settings);
    Guides guides = parse_guides(chip, guides_text(chip));
    CHECK(count_faults(chip, guides) == 0);
    std::erase_if(guides["clk"], [](const chip::Shape& guide) { return guide.layer == 2; });
    CHECK(count_faults(chip, guides) > 0);
  }
}

TEST_CASE(
    "a net within one gcell gets a layer to be routed on, and the last gcell ends at the die") {
  const chip::Chip chip = small_chip(
      "DIEAREA ( 0 0 ) ( 31000 30000 ) ;\nCOMPONENTS 1 ; - a GATE + PLACED ( 29500 0 ) N ; END "
      "COMPONENTS\n"
      "NETS 2 ; - loop\\[0\\] ( a Z ) ( a A ) ; - alone ( a B ) ; END NETS");
  CHECK(guides_text(chip) == "loop\\[0\\]\n(\n27000 0 31000 3000 m1\n27000 0 31000 3000 m2\n)\n");
}

TEST_CASE("the guides of real designs are connected and cover every pin") {
  if (testing::skip_without_public_data("chips")) return;
  for (const char* design : {"riscv32i", "tinyrocket", "bp_fe"}) {
    const chip::Chip chip = chip_of_files(testing::placed_design_files(design));
    CHECK(count_faults(chip, parse_guides(chip, guides_text(chip))) == 0);
  }
}

}  // namespace
}  // namespace wireloom::route
