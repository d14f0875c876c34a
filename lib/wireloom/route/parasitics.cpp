#include "wireloom/route/parasitics.h"

#include <algorithm>

namespace wireloom::route {
namespace {

// No wire comes near it, and sums of its cubes still fit a double.
constexpr double kLargestRc = 1e3;

float rc_or(std::optional<double> stated, double unit, double otherwise) {
  return static_cast<float>(std::min(stated ? *stated * unit : otherwise, kLargestRc));
}

int lowest_level(const chip::Library& library, std::span<const chip::Shape> shapes) {
  int lowest = -1;
  for (const chip::Shape& shape : shapes) {
    const int level = library.layers[shape.layer].level;
    if (level >= 0 && (lowest < 0 || level < lowest)) lowest = level;
  }
  return std::max(lowest, 0);
}

// From the master's centre.
chip::Xy mean_of_shapes(const chip::Library& library, const chip::Master& master,
                        const chip::MasterPin& pin) {
  const std::span<const chip::Shape> shapes = library.shapes_of(pin);
  if (shapes.empty()) return pin.offset;
  const auto count = static_cast<chip::Length>(shapes.size());
  chip::Xy mean;
  for (const chip::Shape& shape : shapes)
    mean = mean + chip::Xy{shape.rect.centre().x / count, shape.rect.centre().y / count};
  return mean - master.size.half();
}

}  // namespace

PiLoad TreeReducer::reduce(const RcTree& tree, std::span<const chip::ByEdge<float>> pin_pf,
                           std::span<chip::ByEdge<float>> elmore_ns) {
  const std::vector<RcTree::Node>& nodes = tree.nodes;
  const std::vector<RcTree::Pin>& pins = tree.pins;
  sums_.assign(nodes.size(), {});
  sums_[0].own_pf = pins[0].pf / 2;
  for (std::size_t pin = 1; pin < pins.size(); ++pin) {
    Sums& at = sums_[pins[pin].node];
    at.own_pf += pins[pin].pf / 2;
    for (const chip::Edge edge : chip::kEdges)
      at.value[edge] += pins[pin].pf / 2 + pin_pf[pin][edge];
  }
  for (std::size_t node = nodes.size() - 1; node > 0; --node) {
    Sums& parent = sums_[nodes[node].parent];
    sums_[node].own_pf += nodes[node].pf / 2;
    parent.own_pf += nodes[node].pf / 2;
    for (const chip::Edge edge : chip::kEdges) {
      sums_[node].value[edge] += sums_[node].own_pf;
      parent.value[edge] += sums_[node].value[edge];
    }
  }
  paths_um_.assign(nodes.size(), 0);
  length_um_ = 0;
  for (std::size_t node = 1; node < nodes.size(); ++node) {
    paths_um_[node] = paths_um_[nodes[node].parent] + nodes[node].length_um;
    length_um_ += nodes[node].length_um;
  }
  PiLoad load;
  for (const chip::Edge edge : chip::kEdges) {
    const float behind = sums_[0].value[edge] + sums_[0].own_pf;
    load.total_pf[edge] = behind + pins[0].pf / 2 + pin_pf[0][edge];
    double second = 0;
    double third = 0;
    const auto add = [&](double pf, double elmore) {
      second += pf * elmore;
      third += pf * elmore * elmore;
    };
    sums_[0].value[edge] = pins[0].kohm * behind;
    add(sums_[0].own_pf, sums_[0].value[edge]);
    for (std::size_t node = 1; node < nodes.size(); ++node) {
      float& value = sums_[node].value[edge];
      value = sums_[nodes[node].parent].value[edge] + nodes[node].kohm * value;
      add(sums_[node].own_pf, value);
    }
    elmore_ns[0][edge] = 0;
    for (std::size_t pin = 1; pin < pins.size(); ++pin) {
      const float pf = pins[pin].pf / 2 + pin_pf[pin][edge];
      elmore_ns[pin][edge] = sums_[pins[pin].node].value[edge] + pins[pin].kohm * pf;
      add(pf, elmore_ns[pin][edge]);
    }
    if (third <= 0) continue;
    load.far_ns[edge] = static_cast<float>(third / second);
    load.far_pf[edge] = std::min(static_cast<float>(second * second / third), load.total_pf[edge]);
  }
  return load;
}

WireModel::WireModel(const chip::Chip& chip, const chip::Units& units) : chip_(chip) {
  read_layers(units);
  choose_wires(units);
  const chip::Library& library = chip.library;
  pin_levels_.resize(library.pins.size());
  offsets_.resize(library.pins.size() * kOrientations);
  for (const chip::Master& master : library.masters) {
    for (std::uint32_t pin = master.first_pin; pin < master.end_pin; ++pin) {
      pin_levels_[pin] = lowest_level(library, library.shapes_of(library.pins[pin]));
      const chip::Xy offset = mean_of_shapes(library, master, library.pins[pin]);
      for (std::size_t index = 0; index < kOrientations; ++index) {
        const auto orientation = static_cast<Orientation>(index);
        offsets_[pin * kOrientations + index] =
            turned_size(master.size, orientation).half() + turned(offset, orientation);
      }
    }
  }
}

void WireModel::read_layers(const chip::Units& units) {
  constexpr double kOhm = 1e-3;
  const chip::Library& library = chip_.library;
  const auto stated = [&](chip::LayerId id) {
    const auto found = chip_.settings.layer_parasitics.find(id);
    return found != chip_.settings.layer_parasitics.end() ? found->second : chip::Parasitics{};
  };
  for (const chip::LayerId id : library.routing_layers()) {
    const chip::Layer& layer = library.layers[id];
    const double width = chip::to_um(layer.width);
    layers_.push_back({rc_or(stated(id).resistance, units.kohm,
                             width > 0 ? kOhm * layer.ohm_per_square / width : 0),
                       rc_or(stated(id).capacitance, units.pf,
                             layer.pf_per_um2 * width + 2 * layer.edge_pf_per_um)});
  }
  if (layers_.empty()) layers_.emplace_back();
  stack_kohm_.resize(layers_.size());
  stated_stack_kohm_.resize(layers_.size());
  for (const chip::Via& via : library.vias) {
    const std::size_t above = lowest_level(library, via.shapes) + 1;
    for (const chip::Shape& shape : via.shapes) {
      const chip::Layer& cut = library.layers[shape.layer];
      if (cut.level >= 0 || above >= layers_.size()) continue;
      stack_kohm_[above] =
          rc_or(stated(shape.layer).resistance, units.kohm, kOhm * cut.ohm_per_square);
      stated_stack_kohm_[above] = rc_or(stated(shape.layer).resistance, units.kohm, 0);
    }
  }
  for (std::size_t level = 1; level < layers_.size(); ++level) {
    stack_kohm_[level] += stack_kohm_[level - 1];
    stated_stack_kohm_[level] += stated_stack_kohm_[level - 1];
  }
}

void WireModel::choose_wires(const chip::Units& units) {
  const chip::FlowSettings& settings = chip_.settings;
  const auto level_of = [&](chip::LayerId id) {
    return std::max(0, chip_.library.layers[id].level);
  };
  const int top = static_cast<int>(layers_.size()) - 1;
  const auto mean = [&](const chip::WireModel& model) {
    std::vector<int> levels;
    std::ranges::transform(model.layers, std::back_inserter(levels), level_of);
    is_stated_ |= !levels.empty() || model.own.resistance || model.own.capacitance;
    // Most signals run on the second and third layers.
    if (levels.empty()) levels = {std::min(1, top), std::min(2, top)};
    WireRc sum;
    for (const int level : levels)
      sum = {sum.kohm + layers_[level].kohm, sum.pf + layers_[level].pf};
    return WireRc{rc_or(model.own.resistance, units.kohm, sum.kohm / levels.size()),
                  rc_or(model.own.capacitance, units.pf, sum.pf / levels.size())};
  };
  horizontal_ = mean(settings.signal_wires.horizontal);
  vertical_ = mean(settings.signal_wires.vertical);

  // A pin has the vias up to the wires' layer, or one mean via if they have none.
  std::vector<chip::LayerId> named = settings.signal_wires.horizontal.layers;
  std::ranges::copy(settings.signal_wires.vertical.layers, std::back_inserter(named));
  const std::vector<float>& stack = stated_stack_kohm_;
  const int lowest =
      settings.signal_layers ? level_of(settings.signal_layers->lowest) : std::min(1, top);
  const int highest = settings.signal_layers ? level_of(settings.signal_layers->highest)
                                             : std::max(lowest, (top - 1) / 2);
  for (const float own : stack) {
    access_kohm_.push_back(named.empty()
                               ? (stack[highest] - stack[lowest]) / std::max(1, highest - lowest)
                               : std::abs(stack[level_of(std::ranges::min(named))] - own));
  }
}

float WireModel::access_kohm(chip::Connection pin, const chip::Poses& poses) const {
  return access_kohm_[pin.is_port() ? lowest_level(chip_.library, poses.ports[pin.pin].shapes)
                                    : pin_levels_[pin.pin]];
}

const RcTree& WireModel::estimate(std::span<const chip::Connection> pins, const chip::Poses& poses,
                                  Workspace& work) const {
  std::optional<chip::Xy> anchor;
  for (std::size_t pin = 0; pin < pins.size() && !anchor; ++pin)
    anchor = position(pins[pin], poses);
  work.points.resize(pins.size());
  for (std::size_t pin = 0; pin < pins.size(); ++pin)
    work.points[pin] = position(pins[pin], poses).value_or(anchor.value_or(chip::Xy{}));

  const SteinerTree& steiner = work.steiner.build(work.points, 0);
  RcTree& tree = work.tree;
  tree.nodes.resize(steiner.order.size());
  tree.pins.resize(pins.size());
  work.renumbered.resize(steiner.nodes.size());
  constexpr float kUm = 1.0F / chip::kMicron;
  for (std::uint32_t index = 0; index < steiner.order.size(); ++index) {
    const std::uint32_t node = steiner.order[index];
    work.renumbered[node] = index;
    const chip::Xy step = steiner.nodes[node] - steiner.nodes[steiner.parent[node]];
    const float dx = kUm * static_cast<float>(std::abs(step.x));
    const float dy = kUm * static_cast<float>(std::abs(step.y));
    tree.nodes[index] = {work.renumbered[steiner.parent[node]],
                         dx * horizontal_.kohm + dy * vertical_.kohm,
                         dx * horizontal_.pf + dy * vertical_.pf, dx + dy};
    if (node < pins.size()) tree.pins[node] = {index, access_kohm(pins[node], poses), 0};
  }
  return tree;
}

const RcTree& WireModel::extract(const Routes& routes, NetId net,
                                 std::span<const std::uint32_t> pins, const chip::Poses& poses,
                                 Workspace& work) const {
  const std::span<const RouteNode> route = routes[net];
  RcTree& tree = work.tree;
  tree.nodes.assign(1, {});
  tree.pins.assign(pins.size(), {});
  if (route.empty()) return tree;

  std::vector<std::uint32_t>& renumbered = work.renumbered;
  renumbered.assign(route.size(), chip::kNone);
  const auto attach = [&](std::uint32_t node, std::uint32_t parent) {
    const RouteNode& a = route[node];
    const RouteNode& b = route[parent];
    const auto length = static_cast<float>(
        chip::to_um(distance(routes.grid.centre(a.cell), routes.grid.centre(b.cell))));
    renumbered[node] = tree.nodes.size();
    tree.nodes.push_back(
        {renumbered[parent],
         length * layers_[a.level].kohm + std::abs(stack_kohm_[a.level] - stack_kohm_[b.level]),
         length * layers_[a.level].pf, length});
  };
  // The route begins at another pin if the net has several drivers.
  const std::uint32_t root =
      routes.pin_nodes[pins[0]] != chip::kNone ? routes.pin_nodes[pins[0]] : 0;
  renumbered[root] = 0;
  for (std::uint32_t node = root; node != 0; node = route[node].parent)
    attach(route[node].parent, node);
  for (std::uint32_t node = 0; node < route.size(); ++node) {
    if (renumbered[node] == chip::kNone) attach(node, route[node].parent);
  }

  for (std::size_t pin = 0; pin < pins.size(); ++pin) {
    const std::uint32_t node = routes.pin_nodes[pins[pin]];
    const std::optional<chip::Xy> point = position(chip_.nets.connections[pins[pin]], poses);
    if (node == chip::kNone || !point) continue;
    // The stub from the gcell's centre runs one layer above a cell's pin.
    const std::size_t level = route[node].level;
    const WireRc stub = layers_[std::min(level + 1, layers_.size() - 1)];
    const auto length =
        static_cast<float>(chip::to_um(distance(*point, routes.grid.centre(route[node].cell))));
    tree.pins[pin] = {renumbered[node], length * stub.kohm, length * stub.pf};
  }
  return tree;
}

}  // namespace wireloom::route
