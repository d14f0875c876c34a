#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "wireloom/chip/library.h"
#include "wireloom/chip/settings.h"
#include "wireloom/netlist/netlist.h"

// The database of a real design. Instances, ports, nets and the connections of nets are numbered
// from 0, and keep their numbers once the design has been read.

namespace wireloom::chip {

using InstanceId = std::uint32_t;
using PortId = std::uint32_t;
constexpr std::uint32_t kNone = UINT32_MAX;

enum class Status : std::uint8_t {
  kUnplaced,
  kPlaced,
  kFixed,
  kCover,    ///< Fixed, and not even the user may free it.
  kRemoved,  ///< It is left out when the design is written.
};

constexpr bool is_fixed(Status s) { return s == Status::kFixed || s == Status::kCover; }
constexpr bool has_position(Status s) { return s == Status::kPlaced || is_fixed(s); }

/// Where an instance lies.
struct Pose {
  Xy corner;  ///< Lower left, after orienting.
  Orientation orientation = Orientation::kN;
  Status status = Status::kUnplaced;

  bool operator==(const Pose&) const = default;
};

/// Where a port lies.
struct PortPose {
  Status status = Status::kUnplaced;
  Xy centre = {};  ///< Of the shapes of its first placed PORT.
  std::vector<Shape> shapes = {};

  [[nodiscard]] std::optional<Xy> position() const {
    return has_position(status) ? std::optional(centre) : std::nullopt;
  }
  bool operator==(const PortPose&) const = default;
};

/// One placement of a chip. Many can share one database.
struct Poses {
  std::vector<Pose> instances;
  std::vector<PortPose> ports;

  Pose& operator[](InstanceId id) { return instances[id]; }
  const Pose& operator[](InstanceId id) const { return instances[id]; }
  bool operator==(const Poses&) const = default;
};

struct Port {
  Direction direction = Direction::kInout;
  std::optional<Shape> wanted_shape = {};  ///< Of an unplaced port that has one already.
};

/// One end of a net: a pin of an instance, or a port.
struct Connection {
  static constexpr std::uint32_t kPort = UINT32_MAX;

  InstanceId instance = kPort;
  std::uint32_t pin = 0;  ///< Into Library::pins, or into Chip::ports.

  [[nodiscard]] bool is_port() const { return instance == kPort; }
  auto operator<=>(const Connection&) const = default;
};

/// Signal nets, of any size from none. A connection's place in `connections` is its number.
struct Nets {
  StringList name;
  std::vector<double> weight;
  std::vector<std::uint8_t> clock;
  std::vector<std::uint32_t> start = {0};
  std::vector<Connection> connections;

  [[nodiscard]] NetId count() const { return weight.size(); }
  [[nodiscard]] std::span<const Connection> operator[](NetId net) const {
    return {connections.data() + start[net], connections.data() + start[net + 1]};
  }

  /// Makes a net of the connections added since the last one.
  void end_net(std::string_view net_name, double net_weight = 1, bool is_clock = false);
};

struct PlacedVia {
  Xy at;
  std::uint32_t via = 0;  ///< Into Library::vias.
  Orientation orientation = Orientation::kN;
};

/// A power or ground net, or the pins that are tied to a constant.
struct SupplyNet {
  std::string name;
  Use use = Use::kPower;
  bool is_constant = false;
  /// The signal pins and ports that it ties, and from Verilog the supply pins too.
  std::vector<Connection> connections = {};
  std::vector<std::string> ports = {};  ///< Its own, which are not among the chip's.
  std::vector<Shape> wires = {};
  std::vector<PlacedVia> vias = {};  ///< Those that a LEF or the DEF defines.
};

/// A horizontal run of sites. A cell's lower left corner belongs on a site's.
struct Row {
  Xy origin;  ///< Lower left of the first site.
  Xy site_size;
  Length step = 0;  ///< From one site to the next; positive.
  std::int32_t sites = 1;
  Orientation orientation = Orientation::kN;
  std::uint32_t site = kNone;  ///< Into Library::sites.

  [[nodiscard]] Rect rect() const {
    return Rect::at(origin, {(sites - 1) * step + site_size.x, site_size.y});
  }
};

/// Evenly spaced routing tracks of one layer.
struct Tracks {
  LayerId layer = 0;
  bool vertical = false;  ///< Then `start` is an x.
  Length start = 0;
  Length step = 0;
  std::int32_t count = 0;

  /// Whether one of them lies from `low` to `high`.
  [[nodiscard]] bool crosses(Length low, Length high) const {
    const Length first = std::max<Length>(0, ceil_div(low - start, step));
    return first < count && start + first * step <= high;
  }
};

struct Blockage {
  enum class Kind : std::uint8_t {
    kOutsideDie,  ///< What a polygon lacks of its bounding box.
    kHard,
    kSoft,
    kPartial,
    kMacrosOnly,  ///< It bars macros, and nothing else.
    kRouting,
  };

  Rect rect;
  Kind kind = Kind::kHard;
  double density = 0;                       ///< The share that cells may fill, if it is partial.
  std::optional<InstanceId> instance = {};  ///< It moves with this one, from where that was read.
  LayerId layer = 0;                        ///< If it is of routing.

  [[nodiscard]] bool is_hard() const { return kind == Kind::kOutsideDie || kind == Kind::kHard; }
};

/// The union of some rectangles.
struct Region {
  enum class Kind : std::uint8_t {
    kInclusive,  ///< It holds its members, and others may enter.
    kFence,      ///< It holds its members, and nothing else.
    kGuide,      ///< Its members should lie in it, but need not.
  };

  std::string name;
  std::vector<Rect> rects;
  Kind kind = Kind::kInclusive;
};

/// Along one axis, a macro's low edge belongs at offset + k * pitch.
struct AxisLattice {
  Length pitch = 0;  ///< 0: anywhere.
  Length offset = 0;
  Length mirrored_offset = 0;  ///< While the macro is mirrored along this axis.
};

/// What the design and the user ask of one instance, nearly always a macro.
struct InstanceRules {
  Halo macro_halo;  ///< No other macro may enter it.
  Halo cell_halo;   ///< Nor any cell.
  Halo soft_halo;   ///< A placer keeps cells out, but later steps of a flow may put some there.
  std::optional<OrientationSet> orientations;  ///< Of those that its symmetry allows.
  std::optional<AxisLattice> snap_x;           ///< In place of its pins' tracks.
  std::optional<AxisLattice> snap_y;
  std::vector<std::uint32_t> regions;  ///< The user's, beside Chip::region_of.

  void add_halo(const Halo& halo, bool soft);
};

/// A design as a flow's own files hold it: in the die's coordinates, and with every pin of every
/// net. LEF with DEF, Verilog and Bookshelf are all read into it.
struct Chip {
  std::string name;
  std::string file;  ///< For messages.
  Library library;
  NameStyle style;                ///< Of instance, port and net names.
  std::int64_t units_per_um = 0;  ///< The DEF's; 0 if positions need not be whole units.

  Rect die;  ///< Around the die. What a polygon lacks of it is among the blockages.
  std::vector<Row> rows;
  std::vector<Tracks> tracks;
  std::vector<Blockage> blockages;
  std::vector<Region> regions;

  NameTable instance_names;
  std::vector<MasterId> masters;  ///< By instance.
  NameTable port_names;
  std::vector<Port> ports;
  Nets nets;
  std::vector<SupplyNet> supplies;
  std::vector<Shape> supply_ports;  ///< The shapes of those that are placed.
  Poses poses;                      ///< As read.

  std::map<InstanceId, InstanceRules> rules;
  std::vector<std::uint32_t> region_by_instance;  ///< May be short; see region_of().
  std::vector<std::pair<std::string, std::uint32_t>>
      region_patterns;            ///< As a DEF's groups give them.
  std::optional<Length> channel;  ///< The least gap between macros, and to the core's edge.
  FlowSettings settings;

  /// What was read and left out, by a noun such as "node weight".
  std::map<std::string, std::size_t> ignored;

  /// Its name must have been added.
  InstanceId add_instance(MasterId master, const Pose& pose = {});
  PortId add_port(const Port& port, PortPose pose = {});

  /// Changes the pose as read. The blockages that move with the instance follow.
  void set_pose(InstanceId id, const Pose& pose);

  void set_region(InstanceId id, std::uint32_t region);

  /// Adds the instances that match, and are in no region yet.
  void add_to_region(const std::string& pattern, std::uint32_t region);

  [[nodiscard]] InstanceId instance_count() const { return masters.size(); }
  [[nodiscard]] const Master& master_of(InstanceId id) const {
    return library.masters[masters[id]];
  }
  [[nodiscard]] const MasterDetail& detail_of(InstanceId id) const {
    return library.detail(masters[id]);
  }
  [[nodiscard]] const InstanceRules& rules_of(InstanceId id) const;

  /// Or kNone.
  [[nodiscard]] std::uint32_t region_of(InstanceId id) const {
    return id < region_by_instance.size() ? region_by_instance[id] : kNone;
  }

  /// Without escapes, as people and OpenSTA write it.
  [[nodiscard]] std::string plain_name(InstanceId id) const {
    return style.plain(instance_names[id]);
  }

  /// "instance/pin", or a port's name.
  [[nodiscard]] std::string plain_name(Connection connection) const {
    if (connection.is_port()) return style.plain(port_names[connection.pin]);
    return (plain_name(connection.instance) + '/').append(library.pin_names[connection.pin]);
  }

  [[nodiscard]] Rect rect(InstanceId id, const Pose& pose) const {
    return Rect::at(pose.corner, turned_size(master_of(id).size, pose.orientation));
  }

  /// Where a rectangle of the instance's master lies.
  [[nodiscard]] Rect placed(InstanceId id, const Pose& pose, const Rect& in_master) const {
    return turned(in_master.moved(Xy{} - master_of(id).size.half()), pose.orientation)
        .moved(rect(id, pose).centre());
  }

  /// The room that the instance takes.
  [[nodiscard]] std::vector<Rect> outline(InstanceId id, const Pose& pose) const;

  /// Nothing if it is unplaced.
  [[nodiscard]] std::optional<Xy> position(Connection connection, const Poses& at) const {
    if (connection.is_port()) return at.ports[connection.pin].position();
    const Pose& pose = at[connection.instance];
    if (!has_position(pose.status)) return std::nullopt;
    return rect(connection.instance, pose).centre() +
           turned(library.pins[connection.pin].offset, pose.orientation);
  }

  /// Where a rectangle that moves with the instance goes. It stays if either pose is unplaced.
  [[nodiscard]] Rect carried(const Rect& attached, InstanceId id, const Pose& from,
                             const Pose& to) const;

  /// Where the blockage is while its instance, if it has one, lies as in `at`.
  [[nodiscard]] Rect rect(const Blockage& blockage, const Poses& at) const;

  /// Around the rows; the die if there are none.
  [[nodiscard]] Rect core() const;

  /// The finest step that a position can take: the manufacturing grid, as the DEF can write it.
  [[nodiscard]] Length grid() const;

  /// The height of the lowest row, else of the lowest site or cell; 0 if there is none.
  [[nodiscard]] Length row_height() const;

  /// Whether the connection drives its net: an output pin, or an input of the design.
  [[nodiscard]] bool drives(Connection connection) const {
    return connection.is_port() ? ports[connection.pin].direction == Direction::kInput
                                : library.pins[connection.pin].direction == Direction::kOutput;
  }
};

/// The weighted half perimeters of the signal nets, without what is unplaced.
double half_perimeter_um(const Chip& chip, const Poses& poses);

}  // namespace wireloom::chip
