#include "wireloom/base/numbers.h"
#include "wireloom/formats/floorplan_file.h"

namespace wireloom::formats {
namespace {

// One word. A pattern's backslashes are escapes already.
void write_name(OutputFile& out, std::string_view name, bool pattern = false) {
  std::string word = " ";
  for (const char c : name) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte <= ' ' || byte == 0x7F || (c == '#' && word.size() == 1)) {
      word += fmt::format("\\x{:02x}", byte);
    } else {
      word.append(c == '\\' && !pattern ? 2 : 1, c);
    }
  }
  out.write(word);
}

void write_numbers(OutputFile& out, std::string_view key, std::initializer_list<double> values) {
  out.write(key);
  for (const double value : values) {
    out.write(" ");
    out.write_decimal(value);
  }
}

void write_line(OutputFile& out, std::string_view key, std::initializer_list<double> values) {
  write_numbers(out, key, values);
  out.write("\n");
}

void write_snap(OutputFile& out, std::string_view key, const std::optional<AxisSnap>& snap) {
  if (snap) write_numbers(out, key, {snap->pitch_um, snap->offset_um, snap->mirrored_offset_um});
}

void write_rule(OutputFile& out, const Floorplan& floorplan, const MacroRule& rule) {
  out.write(rule.by_master ? "master" : "macro");
  write_name(out, rule.pattern, true);
  if (const auto& halo = rule.halo) {
    write_numbers(out, " halo", {halo->left_um, halo->bottom_um, halo->right_um, halo->top_um});
  }
  const char* before = " orientations ";
  for (unsigned bits = 0; rule.orientations && bits < 8; ++bits) {
    const auto orientation = static_cast<Orientation>(bits);
    if (!rule.orientations->has(orientation)) continue;
    out.print("{}{}", before, orientation_name(orientation));
    before = ",";
  }
  write_snap(out, " snap-x", rule.snap_x);
  write_snap(out, " snap-y", rule.snap_y);
  if (rule.fixed) out.write(*rule.fixed ? " fixed" : " movable");
  if (rule.fence) {
    out.write(" fence");
    write_name(out, floorplan.fences[*rule.fence].name);
  }
  out.write("\n");
}

void write_constraints(OutputFile& out, const Floorplan& floorplan) {
  out.write("\n# Constraints on macros. A later rule beats an earlier one, so add yours below.\n");
  if (floorplan.channel_um) write_line(out, "channel", {*floorplan.channel_um});
  for (const KeepOut& keep_out : floorplan.keep_outs) {
    const Box& box = keep_out.box_um;
    write_numbers(out, "keep-out", {box.x0, box.y0, box.x1, box.y1});
    out.write(keep_out.macros_only ? " macros-only\n" : "\n");
  }
  for (const Fence& fence : floorplan.fences) {
    for (const Box& box : fence.boxes_um) {
      out.write("fence");
      write_name(out, fence.name);
      write_line(out, "", {box.x0, box.y0, box.x1, box.y1});
    }
  }
  for (const MacroRule& rule : floorplan.rules) write_rule(out, floorplan, rule);
}

void write_rows_and_tracks(OutputFile& out, const Floorplan& floorplan) {
  if (!floorplan.tracks.empty()) out.write("\n# tracks AXIS START STEP COUNT LAYER\n");
  for (const Tracks& tracks : floorplan.tracks) {
    write_numbers(out, tracks.vertical ? "tracks x" : "tracks y",
                  {tracks.start_um, tracks.step_um, static_cast<double>(tracks.count)});
    write_name(out, tracks.layer);
    out.write("\n");
  }
  if (!floorplan.rows.empty()) out.write("\n# row X Y SITE_WIDTH HEIGHT STEP SITES ORIENTATION\n");
  for (const Row& row : floorplan.rows) {
    write_numbers(
        out, "row",
        {row.origin_um.x, row.origin_um.y, row.site_um.width, row.site_um.height, row.step_um});
    out.print(" {} {}\n", row.sites, orientation_name(row.orientation));
  }
}

void write_nets(OutputFile& out, const Floorplan& floorplan) {
  const PinNets& nets = floorplan.nets;
  out.write("\n# Nodes count from 0. A net is its weight, then NODE DX DY for each pin.\n");
  out.write("begin-nets\n");
  for (std::size_t node = 0; node < floorplan.node_names.size(); ++node) {
    out.write("node");
    write_name(out, floorplan.node_names[node]);
    out.write("\n");
  }
  for (NetId net = 0; net < nets.net_count(); ++net) {
    write_numbers(out, "net", {nets.weight[net]});
    for (std::uint32_t pin = nets.start[net]; pin < nets.start[net + 1]; ++pin) {
      out.print(" {}", nets.node[pin]);
      write_numbers(out, "", {nets.offset_um[pin].x, nets.offset_um[pin].y});
    }
    out.write("\n");
  }
  out.write("end-nets\n");
}

}  // namespace

void write_floorplan(OutputFile& out, const Floorplan& floorplan) {
  out.print("wireloom-floorplan {}\n", kFloorplanVersion);
  out.write("# Microns, from the canvas's lower left corner. See wireloom-floorplan(5).\n");
  if (floorplan.nets.net_count() > 0) out.print("{}\n", kNetsFollow);
  if (const auto& canvas = floorplan.canvas_um) {
    write_line(out, "canvas", {canvas->width, canvas->height});
  }
  write_line(out, "origin", {floorplan.origin_um.x, floorplan.origin_um.y});
  if (floorplan.units_per_um > 0) out.print("units {}\n", floorplan.units_per_um);
  if (floorplan.manufacturing_grid_um > 0) {
    write_line(out, "manufacturing-grid", {floorplan.manufacturing_grid_um});
  }
  write_constraints(out, floorplan);
  write_rows_and_tracks(out, floorplan);
  if (floorplan.unplaced_ports.size() > 0) out.write("\n");
  for (std::size_t port = 0; port < floorplan.unplaced_ports.size(); ++port) {
    out.write("unplaced-port");
    write_name(out, floorplan.unplaced_ports[port]);
    out.write("\n");
  }
  if (floorplan.nets.net_count() > 0) write_nets(out, floorplan);
}

}  // namespace wireloom::formats
