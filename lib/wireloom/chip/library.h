#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "wireloom/base/name_table.h"
#include "wireloom/chip/geometry.h"

// The technology and the masters, as LEF describes them.

namespace wireloom::chip {

using LayerId = std::uint32_t;
using MasterId = std::uint32_t;

/// How a file spells names. In LEF and DEF a backslash takes the meaning from the next character.
struct NameStyle {
  bool escapes = true;
  char divider = '/';
  char bus_open = '[';
  char bus_close = ']';

  /// Without backslashes, and with "/" and "[]" for the divider and bus bits. The result is
  /// `spelling` itself or lives in `scratch`.
  std::string_view plain(std::string_view spelling, std::string& scratch) const;
  [[nodiscard]] std::string plain(std::string_view spelling) const;
  bool operator==(const NameStyle&) const = default;
};

enum class Direction : std::uint8_t { kInput, kOutput, kInout };

enum class Use : std::uint8_t { kSignal, kClock, kPower, kGround };
constexpr bool is_supply(Use use) { return use == Use::kPower || use == Use::kGround; }

enum class MasterClass : std::uint8_t {
  kUnstated,  ///< Until the row height is known.
  kCell,
  kFiller,
  kMacro,
  kSoftMacro,
  kPad,
  kCover,     ///< Takes no area; its pins are ports.
  kTerminal,  ///< Bookshelf's port.
};

constexpr bool is_cell(MasterClass c) {
  return c == MasterClass::kCell || c == MasterClass::kFiller;
}
constexpr bool is_block(MasterClass c) {
  return c == MasterClass::kMacro || c == MasterClass::kSoftMacro;
}

struct Symmetry {
  bool x = false;  ///< Allows FS.
  bool y = false;  ///< Allows FN.
  bool quarter_turns = false;

  [[nodiscard]] OrientationSet orientations() const;
  bool operator==(const Symmetry&) const = default;
};

/// In a master, it counts from the lower left corner for orientation N.
struct Shape {
  LayerId layer = 0;
  Rect rect;

  bool operator==(const Shape&) const = default;
};

struct MasterPin {
  Xy offset;  ///< Of the centre of its shapes from the master's centre, for orientation N.
  std::optional<LayerId> layer = {};  ///< Of its first shape.
  Direction direction = Direction::kInput;
  Use use = Use::kSignal;
  std::uint32_t first_shape = 0;  ///< Into Library::pin_shapes.
  std::uint32_t end_shape = 0;

  [[nodiscard]] bool supply() const { return is_supply(use); }
};

struct Master {
  Xy size;
  MasterClass kind = MasterClass::kUnstated;
  Symmetry symmetry = {};
  std::uint32_t first_pin = 0;
  std::uint32_t end_pin = 0;
};

/// What only a master from a LEF has.
struct MasterDetail {
  NameTable pins;  ///< Numbered from Master::first_pin.
  std::vector<Shape> obstructions;
  std::string site;
  bool has_size = true;          ///< No instance may use a master without one.
  bool has_block_class = false;  ///< Whatever we take it for, only then is it a macro to OpenROAD.
  bool is_corner = false;        ///< Of a pad ring, or of the rows.
  bool is_area_io = false;       ///< A pad that lies in the core.
  /// The supplies along its lower and upper edge, for orientation N.
  std::optional<Use> bottom_rail;
  std::optional<Use> top_rail;
  /// LEF58_EDGETYPE, into Library::edge_type_names.
  std::vector<std::uint32_t> left_edges;
  std::vector<std::uint32_t> right_edges;
};

struct Layer {
  int level = -1;  ///< Among the routing layers, from 0 at the bottom; -1 for any other.
  bool vertical = false;
  Length pitch = 0;
  Length width = 0;
  std::optional<Length> offset = {};  ///< Of the first track.
  Length spacing = 0;                 ///< Between two wires of the least width.
  Length widest_spacing = 0;          ///< That any of its rules asks for.
  double area_um2 = 0;                ///< The least that a shape may have.
  double ohm_per_square = 0;
  double pf_per_um2 = 0;
  double edge_pf_per_um = 0;
  bool is_overlap = false;  ///< Obstructions on it are a macro's outline.
  bool is_defined = false;  ///< By a LEF. Else a file only mentions it.
};

/// Its shapes count from its own centre.
struct Via {
  std::vector<Shape> shapes;
  bool is_default = false;
};

struct Site {
  Xy size;
  bool pad = false;
};

/// An entry of LEF58_CELLEDGESPACINGTABLE.
struct EdgeSpacing {
  static constexpr std::uint32_t kUntyped = UINT32_MAX;

  std::uint32_t first = kUntyped;
  std::uint32_t second = kUntyped;
  Length spacing = 0;
  bool may_abut = false;
  bool exact = false;  ///< Only this very gap is forbidden.
};

/// Masters and technology. Without a LEF each instance has a nameless master of its own.
struct Library {
  std::vector<Master> masters;
  NameTable master_names;             ///< By master, or empty.
  std::vector<MasterDetail> details;  ///< By master, or empty.
  std::vector<MasterPin> pins;
  StringList pin_names;  ///< By pin, plain.
  std::vector<Shape> pin_shapes;

  NameTable layer_names;  ///< In order of mention, which need not be that of the stack.
  std::vector<Layer> layers;
  NameTable via_names;  ///< Those of the LEFs, and then the DEF's.
  std::vector<Via> vias;
  NameTable site_names;
  std::vector<Site> sites;
  NameTable edge_type_names;
  std::vector<EdgeSpacing> edge_spacings;
  Length manufacturing_grid = 0;
  std::int64_t units_per_um = 0;

  [[nodiscard]] std::string_view master_name(MasterId master) const {
    return master < master_names.size() ? master_names[master] : std::string_view();
  }

  /// An empty one for a master that is not from a LEF.
  [[nodiscard]] const MasterDetail& detail(MasterId master) const;

  /// Into `pins`.
  [[nodiscard]] std::optional<std::uint32_t> find_pin(MasterId master,
                                                      std::string_view name) const {
    const std::optional<std::uint32_t> index = details[master].pins.find(name);
    return index ? std::optional(masters[master].first_pin + *index) : std::nullopt;
  }

  [[nodiscard]] std::span<const MasterPin> pins_of(MasterId master) const {
    return {pins.data() + masters[master].first_pin, pins.data() + masters[master].end_pin};
  }
  [[nodiscard]] std::span<const Shape> shapes_of(const MasterPin& pin) const {
    return {pin_shapes.data() + pin.first_shape, pin_shapes.data() + pin.end_shape};
  }
  [[nodiscard]] std::size_t signal_pin_count(MasterId master) const;

  /// The room that a master takes: its whole box, unless it has obstructions on an overlap layer.
  [[nodiscard]] std::vector<Rect> outline(MasterId master) const;

  LayerId layer_named(std::string_view name);

  /// The routing layers from the bottom up.
  [[nodiscard]] std::vector<LayerId> routing_layers() const;
};

}  // namespace wireloom::chip
