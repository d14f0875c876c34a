#include <fmt/format.h>

#include <map>

#include "wireloom/base/numbers.h"
#include "wireloom/base/scanner.h"
#include "wireloom/formats/floorplan_file.h"

namespace wireloom::formats {
namespace {

constexpr double kMinLengthUm = 1e-9;

class FloorplanReader {
 public:
  FloorplanReader(InputFile file, FloorplanNets nets) : in_(std::move(file)), nets_(nets) {
    plan_.file = in_.file().name();
  }

  Floorplan read() {
    if (!next_statement() || word() != "wireloom-floorplan") {
      in_.fail("expected a floorplan file, which begins with 'wireloom-floorplan 1'");
    }
    if (const auto version = in_.integer("a version", 1, INT32_MAX); version > kFloorplanVersion) {
      in_.fail(fmt::format("version {} needs a later release of Wireloom", version));
    }
    while (next_statement()) statement(word());
    if (awaits_nets_)
      in_.fail(fmt::format("the file ends without nets, though it says '{}'; is it cut off?",
                           kNetsFollow));
    for (const Fence& fence : plan_.fences) {
      if (!fence.boxes_um.empty()) continue;
      throw InputError({plan_.file, fence.line},
                       fmt::format("no 'fence' line defines {}", quote_excerpt(fence.name)));
    }
    return std::move(plan_);
  }

 private:
  bool at_end() { return in_.at_line_end() || in_.rest()[0] == '#'; }
  std::string_view word() { return at_end() ? std::string_view() : in_.next_word(); }
  bool number_follows() { return !at_end() && !is_letter(in_.rest()[0]); }

  bool next_statement() {
    if (!at_end()) in_.fail_expected("the end of the line", word());
    while (in_.next_line()) {
      if (!at_end()) return true;
      awaits_nets_ |= trim(in_.rest()) == kNetsFollow;
    }
    return false;
  }

  double number(std::string_view what, double min = -kMaxMagnitude) {
    const std::string_view text = word();
    const std::optional<double> value = parse_number<double>(text);
    if (value && *value >= min && *value <= kMaxMagnitude) return *value;
    const char* range = min > 0 ? "above 0" : min == 0 ? "of 0 or more" : "as a number";
    in_.fail_expected(fmt::format("{} {}", what, range), text);
  }

  Point point() {
    const double x = number("an x");
    return {x, number("a y")};
  }

  Size size() {
    const double width = number("a width", kMinLengthUm);
    return {width, number("a height", kMinLengthUm)};
  }

  Box box() {
    const Point low = point();
    const Point high = point();
    if (high.x <= low.x || high.y <= low.y) in_.fail("a box is X0 Y0 X1 Y1, lower left first");
    return {low.x, low.y, high.x, high.y};
  }

  // A pattern keeps the backslashes that matter to matches_glob().
  std::string name(bool pattern = false) {
    const std::string_view text = word();
    if (text.empty()) in_.fail_expected(pattern ? "a pattern" : "a name", text);
    std::string result;
    for (std::size_t at = 0; at < text.size(); ++at) {
      if (text[at] != '\\' || at + 1 == text.size()) {
        result += text[at];
        continue;
      }
      char c = text[++at];
      unsigned code = 0;
      const char* digits = text.data() + at + 1;
      if (c == 'x' && at + 2 < text.size() &&
          std::from_chars(digits, digits + 2, code, 16).ptr == digits + 2) {
        c = static_cast<char>(code);
        at += 2;
      }
      result += pattern ? literal_glob({&c, 1}) : std::string(1, c);
    }
    return result;
  }

  Orientation orientation(std::string_view text) {
    const std::optional<Orientation> value = parse_orientation(text);
    if (!value) in_.fail_expected("an orientation", text);
    return *value;
  }

  void statement(std::string_view key) {
    if (key == "canvas") {
      plan_.canvas_um = size();
    } else if (key == "origin") {
      plan_.origin_um = point();
    } else if (key == "units") {
      plan_.units_per_um = in_.integer("the database units in a micron", 0, 1'000'000);
    } else if (key == "manufacturing-grid") {
      plan_.manufacturing_grid_um = number("a pitch", kMinLengthUm);
    } else if (key == "channel") {
      plan_.channel_um = number("a width", 0);
    } else if (key == "row") {
      row();
    } else if (key == "tracks") {
      tracks();
    } else if (key == "keep-out") {
      keep_out();
    } else if (key == "fence") {
      const std::uint32_t fence = fence_named(name());
      plan_.fences[fence].boxes_um.push_back(box());
    } else if (key == "macro" || key == "master") {
      rule(key == "master");
    } else if (key == "unplaced-port") {
      plan_.unplaced_ports.push_back(name());
    } else if (key == "begin-nets") {
      nets();
    } else {
      in_.fail(fmt::format("unknown statement {}; see wireloom-floorplan(5)", quote_excerpt(key)));
    }
  }

  void row() {
    Row& row = plan_.rows.emplace_back();
    row.origin_um = point();
    row.site_um = size();
    row.step_um = number("a step", kMinLengthUm);
    row.sites = in_.integer("a count of sites", 1, INT32_MAX);
    row.orientation = orientation(word());
  }

  void tracks() {
    Tracks& tracks = plan_.tracks.emplace_back();
    const std::string_view axis = word();
    if (axis != "x" && axis != "y") in_.fail_expected("x or y", axis);
    tracks.vertical = axis == "x";
    tracks.start_um = number("a start");
    tracks.step_um = number("a step", kMinLengthUm);
    tracks.count = in_.integer("a count of tracks", 1, INT32_MAX);
    tracks.layer = name();
  }

  void keep_out() {
    const Box area = box();
    const std::string_view option = word();
    if (!option.empty() && option != "macros-only") in_.fail_expected("macros-only", option);
    plan_.keep_outs.push_back({area, !option.empty(), in_.line_number()});
  }

  std::uint32_t fence_named(const std::string& text) {
    const auto [entry, fresh] = fence_ids_.emplace(text, plan_.fences.size());
    if (fresh) plan_.fences.push_back({text, {}, in_.line_number()});
    return entry->second;
  }

  Halo halo() {
    const double first = number("a halo", 0);
    if (!number_follows()) return {first, first, first, first};
    const double second = number("a halo", 0);
    if (!number_follows()) return {first, second, first, second};
    const double third = number("a halo", 0);
    return {first, second, third, number("a halo (give one, two or four)", 0)};
  }

  AxisSnap snap() {
    AxisSnap snap{number("a pitch", 0)};
    if (snap.pitch_um > 0 && snap.pitch_um < kMinLengthUm) in_.fail("the pitch is too small");
    if (number_follows()) snap.offset_um = number("an offset");
    snap.mirrored_offset_um = number_follows() ? number("an offset") : snap.offset_um;
    return snap;
  }

  void rule(bool by_master) {
    MacroRule rule{.pattern = name(true), .by_master = by_master, .line = in_.line_number()};
    do {
      const std::string_view key = word();
      if (key == "halo") {
        rule.halo = halo();
      } else if (key == "orientations") {
        rule.orientations.emplace();
        for (const auto text : split(word(), ',')) rule.orientations->add(orientation(text));
      } else if (key == "snap-x" || key == "snap-y") {
        (key == "snap-x" ? rule.snap_x : rule.snap_y) = snap();
      } else if (key == "fixed" || key == "movable") {
        rule.fixed = key == "fixed";
      } else if (key == "fence") {
        rule.fence = fence_named(name());
      } else {
        in_.fail_expected("halo, orientations, snap-x, snap-y, fixed, movable or fence", key);
      }
    } while (!at_end());
    plan_.rules.push_back(std::move(rule));
  }

  void net() {
    if (plan_.node_names.size() == 0) in_.fail("a net comes before the first node");
    const double weight = number("a weight", 0);
    const auto last = static_cast<std::int64_t>(plan_.node_names.size()) - 1;
    while (!at_end()) {
      if (plan_.nets.node.size() >= kMaxNetPins) in_.fail("too many pins");
      const NodeId node = in_.integer("a node", 0, last);
      plan_.nets.add_pin(node, point());
    }
    plan_.nets.end_net(weight);
  }

  void nets() {
    awaits_nets_ = false;
    while (next_statement()) {
      const std::string_view key = word();
      if (key == "end-nets") return;
      if (key != "node" && key != "net") in_.fail_expected("node, net or end-nets", key);
      if (nets_ == FloorplanNets::kSkip) {
        in_.advance(in_.rest().size());
      } else if (key == "net") {
        net();
      } else {
        if (plan_.node_names.size() >= kMaxNodes) in_.fail("too many nodes");
        plan_.node_names.push_back(name());
      }
    }
    in_.fail("the file ends before 'end-nets'; is it cut off?");
  }

  Scanner in_;
  FloorplanNets nets_;
  bool awaits_nets_ = false;
  Floorplan plan_;
  std::map<std::string, std::uint32_t> fence_ids_;
};

}  // namespace

Floorplan read_floorplan(InputFile file, FloorplanNets nets) {
  return FloorplanReader(std::move(file), nets).read();
}

}  // namespace wireloom::formats
