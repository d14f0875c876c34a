#include "wireloom/group/clustered_design.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace wireloom::group {
namespace {

// What a net of the result ends at. Ordered as Circuit Training lists them: group g is -1 - g, so
// groups come first and by falling id, then ports and pins by their flat index.
using Target = std::int64_t;

struct Output {
  std::vector<Target> targets;
  double weight = 1;
};

struct SoftMacro {
  std::vector<Output> multi;
  std::map<Target, double> single;
  NodeId node = 0;

  [[nodiscard]] NodeId input_pin() const { return node + 1 + multi.size() + single.size(); }
};

class Builder {
 public:
  Builder(const FlatDesign& flat, const Groups& groups)
      : flat_(flat), groups_(groups), measures_(measure_groups(flat, groups)) {
    soft_.resize(measures_.size());
    result_.map.resize(flat.node_count());
    collect_outputs();
    number_nodes();
  }

  ClusteredDesign build(const Placement& placement, const Settings& settings, double utilisation,
                        bool place_clusters) {
    Design& design = result_.design;
    design.settings = settings;
    design.netlist.soft_macro_bloat = 1 / utilisation;
    design.placement.resize(node_count_);
    copy_hard_nodes(placement);
    for (std::size_t id = 0; id < soft_.size(); ++id) {
      if (measures_[id].cells == 0) continue;
      add_soft_macro(id, shape_um(measures_[id].cell_area_um2 / utilisation));
      if (place_clusters) design.placement.centre_um[soft_[id].node] = measures_[id].centre_um;
    }
    return std::move(result_);
  }

 private:
  [[nodiscard]] Target target_of(NodeId node) const {
    return flat_.is_cell(node) ? -1 - Target{groups_[node]} : Target{node};
  }

  void collect_outputs() {
    for (const NetId net : flat_.kept_nets) {
      const auto nodes = flat_.netlist.net(net);
      const NodeId driver = nodes[0];
      Output output{{}, flat_.netlist.net_weight[net]};
      std::vector<Target>& targets = output.targets;
      for (const NodeId sink : nodes.subspan(1)) targets.push_back(target_of(sink));
      std::ranges::sort(targets);
      targets.erase(std::unique(targets.begin(), targets.end()), targets.end());
      if (!flat_.is_cell(driver)) {
        hard_outputs_.emplace_back(driver, std::move(output));
        continue;
      }
      std::erase(targets, target_of(driver));
      SoftMacro& soft = soft_[groups_[driver]];
      if (targets.size() == 1) {
        soft.single[targets[0]] += output.weight;
      } else if (!targets.empty()) {
        soft.multi.push_back(std::move(output));
      }
    }
  }

  void number_nodes() {
    for (NodeId node = 0; node < flat_.node_count(); ++node) {
      if (!flat_.is_cell(node)) result_.map[node] = node_count_++;
    }
    for (std::size_t id = 0; id < soft_.size(); ++id) {
      if (measures_[id].cells == 0) continue;
      soft_[id].node = node_count_;
      node_count_ = soft_[id].input_pin() + 1;
    }
    for (NodeId node = 0; node < flat_.node_count(); ++node) {
      if (flat_.is_cell(node)) result_.map[node] = soft_[groups_[node]].node;
    }
  }

  void add_net(NodeId driver, const Output& output) {
    std::vector<NodeId> sinks;
    sinks.reserve(output.targets.size());
    for (const Target target : output.targets) {
      sinks.push_back(target < 0 ? soft_[-1 - target].input_pin() : result_.map[target]);
    }
    result_.design.netlist.add_net(driver, sinks, output.weight);
  }

  void copy_hard_nodes(const Placement& placement) {
    const Netlist& from = flat_.netlist;
    Design& to = result_.design;
    for (NodeId node = 0; node < from.node_count(); ++node) {
      if (flat_.is_cell(node)) continue;
      if (from.kind[node] == NodeKind::kPin) {
        to.netlist.add_pin(from.name[node], result_.map[from.owner[node]], from.offset_um[node]);
        continue;
      }
      const NodeId copy = to.netlist.add_node(from.name[node], from.kind[node], from.size_um[node],
                                              from.ref_name[node]);
      to.netlist.side[copy] = from.side[node];
      to.placement.centre_um[copy] = placement.centre_um[node];
      to.placement.orientation[copy] = placement.orientation[node];
      to.placement.fixed[copy] = placement.fixed[node];
    }
    for (const auto& [driver, output] : hard_outputs_) add_net(result_.map[driver], output);
  }

  // One column of the grid wide, unless that would make it too tall to place.
  [[nodiscard]] Size shape_um(double area_um2) const {
    const Settings& settings = result_.design.settings;
    const Size canvas = settings.canvas_um;
    double width = canvas.width / settings.grid.columns;
    if (settings.square_soft_macros) return {std::sqrt(area_um2), std::sqrt(area_um2)};
    if (area_um2 / width > canvas.height / 2) {
      width = canvas.width * std::sqrt(area_um2 / canvas.area());
    }
    return {width, area_um2 / width};
  }

  void add_soft_macro(std::size_t id, Size size_um) {
    Netlist& netlist = result_.design.netlist;
    const SoftMacro& soft = soft_[id];
    const std::string name = fmt::format("{}{}", kSoftMacroPrefix, id);
    netlist.add_node(name, NodeKind::kSoftMacro, size_um);
    const auto add_output = [&](std::string_view kind, int index, const Output& output) {
      add_net(netlist.add_pin(fmt::format("{}/Poutput_{}_{}", name, kind, index), soft.node),
              output);
    };
    int index = 0;
    for (const Output& output : soft.multi) add_output("multi", index++, output);
    index = 0;
    for (const auto& [target, weight] : soft.single) {
      add_output("single", index++, {{target}, weight});
    }
    netlist.add_pin(name + "/Pinput", soft.node);
  }

  const FlatDesign& flat_;
  const Groups& groups_;
  std::vector<GroupMeasures> measures_;
  std::vector<SoftMacro> soft_;  // By group.
  std::vector<std::pair<NodeId, Output>> hard_outputs_;
  NodeId node_count_ = 0;
  ClusteredDesign result_;
};

}  // namespace

ClusteredDesign build_clustered_design(const FlatDesign& flat, const Placement& placement,
                                       const Settings& settings, const Groups& groups,
                                       double utilisation, bool place_clusters) {
  return Builder(flat, groups).build(placement, settings, utilisation, place_clusters);
}

}  // namespace wireloom::group
