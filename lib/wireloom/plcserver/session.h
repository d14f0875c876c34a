#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "wireloom/cost/proxy_cost.h"
#include "wireloom/formats/netlist_file.h"
#include "wireloom/place/cells/force_directed.h"

namespace wireloom::plcserver {

struct FakeNet {
  double weight;
  std::vector<NodeId> nodes;
};

/// What a client may set, and that enters no cost.
struct Preferences {
  Size macro_spacing_um;
  bool boundary_check = true;
  bool incremental_cost = false;
  bool macros_over_cells = false;
  std::map<NodeId, std::vector<Box>> regions_um;
  std::vector<FakeNet> fake_nets;
};

/// The design that one client works on. A change only marks the cost as stale, so moves are cheap.
/// A method that throws has changed nothing.
class Session {
 public:
  Session(formats::NetlistFile file, std::string source);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;

  Preferences preferences;

  [[nodiscard]] const std::string& source() const { return source_; }
  [[nodiscard]] const Design& design() const { return design_; }
  [[nodiscard]] const Netlist& netlist() const { return design_.netlist; }
  [[nodiscard]] const Placement& placement() const { return design_.placement; }
  [[nodiscard]] const Settings& settings() const { return design_.settings; }
  [[nodiscard]] Grid grid() const { return {settings().canvas_um, settings().grid}; }

  [[nodiscard]] std::optional<NodeId> find(std::string_view name) const {
    return names_.find(name);
  }
  [[nodiscard]] double weight(NodeId node) const { return weight_[node]; }
  [[nodiscard]] std::span<const NodeId> sinks(NodeId node) const;

  Settings& edit_settings();
  void set_placement_grid(GridSize size);
  void set_congestion_grid(GridSize size);
  void make_soft_macros_square();
  void disconnect_nets(std::span<const NodeId> drivers);

  void move(NodeId node, Point centre_um, bool even_if_fixed = false);
  void unplace(NodeId node);
  void unplace_all();
  void set_fixed(NodeId node, bool fixed);
  void orient(NodeId node, std::string_view orientation);
  void update_port_sides();
  void snap_ports_to_edges();
  void follow_forces(const place::ForceOptions& options, bool move_cells);
  void restore(const formats::PlcFile& plc);

  const cost::Cost& cost();
  const cost::Maps& maps();

  /// Whether the node, centred there, would lie on the canvas.
  [[nodiscard]] bool fits_canvas(NodeId node, Point centre_um) const;

 private:
  static constexpr NetId kNoNet = UINT32_MAX;

  void index_nets();
  void require_free(NodeId node, bool even_if_fixed) const;
  void check_boundary(NodeId node, Point centre_um) const;

  std::string source_;
  Design design_;
  NameTable names_;
  std::vector<NetId> net_of_;   // By node: the net that it drives.
  std::vector<double> weight_;  // By node.
  bool own_congestion_grid_ = false;
  std::optional<cost::Evaluator> evaluator_;
  std::optional<cost::Cost> cost_;
};

}  // namespace wireloom::plcserver
