#include "support/designs.h"

#include <fmt/format.h>

#include "wireloom/base/text.h"
#include "wireloom/cost/legality.h"

namespace wireloom::testing {
namespace {

Settings random_settings(RandomStream& random) {
  const auto grid = [&] {
    return GridSize{1 + static_cast<int>(random.below(40)), 1 + static_cast<int>(random.below(40))};
  };
  Settings settings;
  settings.canvas_um = {200, 160};
  settings.grid = grid();
  settings.congestion_grid = random.chance(0.5) ? settings.grid : grid();
  settings.routes = {2.5, 3};
  settings.macro_routes = {1.5, 1};
  settings.smoothing = std::array{0, 0, 1, 2, 5, 50}[random.below(6)];
  settings.square_soft_macros = random.chance(0.3);
  if (random.chance(0.5)) settings.blockages = {{{0, 0, 30, 25}, 1}, {{150, -5, 210, 12}, 0.1}};
  return settings;
}

}  // namespace

Point random_point(const Settings& settings, RandomStream& random) {
  const auto along = [&](double extent, int cells) {
    return random.chance(0.2) ? random.below(cells + 1) * (extent / cells)
                              : random.uniform(-0.05, 1.05) * extent;
  };
  return {along(settings.canvas_um.width, settings.congestion_grid.columns),
          along(settings.canvas_um.height, settings.congestion_grid.rows)};
}

Design random_design(std::uint64_t seed) {
  RandomStream random(seed);
  Design design;
  design.settings = random_settings(random);
  Netlist& netlist = design.netlist;
  std::vector<NodeId> ends;
  for (int i = 0; i < 12; ++i) {
    ends.push_back(netlist.add_node(fmt::format("port{}", i), NodeKind::kPort));
    ends.push_back(netlist.add_node(fmt::format("cell{}", i), NodeKind::kCell, {2, 1}, "INV"));
    const Size size = {10.0 * (1 + random.below(3)), random.uniform(4, 30)};
    const NodeId hard = netlist.add_node(fmt::format("ram{}", i), NodeKind::kHardMacro, size);
    const NodeId soft = netlist.add_node(fmt::format("Grp_{}", i), NodeKind::kSoftMacro,
                                         {random.uniform(1, 30), 6});
    for (int pin = 0; pin < 4; ++pin) {
      const Point offset = {random.uniform(-0.6, 0.6) * size.width,
                            random.uniform(-0.6, 0.6) * size.height};
      ends.push_back(
          netlist.add_pin(fmt::format("ram{}/p{}", i, pin), hard, pin == 0 ? Point{} : offset));
      ends.push_back(netlist.add_pin(fmt::format("Grp_{}/p{}", i, pin), soft));
    }
  }
  for (const NodeId driver : std::vector(ends)) {
    random.shuffle(ends);
    const std::size_t sinks = std::array{1, 1, 2, 2, 3, 4, 7, 20}[random.below(8)];
    netlist.add_net(driver, std::span(ends).first(sinks),
                    std::array{1.0, 1.0, 3.0, 0.3, 2.5, 0.0}[random.below(6)]);
  }
  design.placement.resize(netlist.node_count());
  for (NodeId node = 0; node < netlist.node_count(); ++node) {
    if (netlist.kind[node] == NodeKind::kPin) continue;
    design.placement.centre_um[node] = random_point(design.settings, random);
    if (netlist.kind[node] != NodeKind::kHardMacro) continue;
    design.placement.orientation[node] = static_cast<Orientation>(random.below(8));
    design.placement.fixed[node] = random.chance(0.15) ? 1 : 0;
  }
  return design;
}

bool is_legal(const Design& design, double tolerance_um) {
  return cost::check_legality(design.netlist, design.placement, design.settings, tolerance_um)
      .legal();
}

std::string node_text(std::string_view name, std::initializer_list<std::string_view> attributes) {
  std::string text = fmt::format("node {{ name: \"{}\"", name);
  for (const std::string_view attribute : attributes) {
    const std::string_view key = attribute.substr(0, attribute.find('='));
    const std::string_view value = attribute.substr(key.size() + 1);
    if (key == "input") {
      text += fmt::format(" input: \"{}\"", value);
    } else if (is_digit(value[0]) || value[0] == '-' || value == "nan") {
      text += fmt::format(" attr {{ key: \"{}\" value {{ f: {} }} }}", key, value);
    } else {
      text += fmt::format(" attr {{ key: \"{}\" value {{ placeholder: \"{}\" }} }}", key, value);
    }
  }
  return text + " }\n";
}

}  // namespace wireloom::testing
