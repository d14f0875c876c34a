#include "flow/random_chip.h"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "wireloom/base/random.h"

namespace wireloom::testing {
namespace {

using Rect = RandomChip::Rect;
constexpr int kSite = RandomChip::kSite;
constexpr int kRow = RandomChip::kRow;
constexpr int kMargin = RandomChip::kMargin;
constexpr int kPitch = RandomChip::kPitch;

double shared_area(const Rect& a, const Rect& b) {
  return 1.0 * std::max(0, std::min(a[2], b[2]) - std::max(a[0], b[0])) *
         std::max(0, std::min(a[3], b[3]) - std::max(a[1], b[1]));
}

// The rectangles are disjoint.
double shared_area(const Rect& a, const std::vector<Rect>& rects) {
  double area = 0;
  for (const Rect& rect : rects) area += shared_area(a, rect);
  return area;
}

double area(const Rect& a) { return shared_area(a, a); }
std::string corners(const Rect& a) {
  return fmt::format("( {} {} ) ( {} {} )", a[0], a[1], a[2], a[3]);
}
std::string instance_name(std::size_t index) { return fmt::format("u{}", index); }

// Each rule gets a zone of its own, off the sites, so that the floorplan has a legal answer.
void add_rules(RandomChip& chip, RandomStream& random) {
  std::vector<int> zones = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14};
  random.shuffle(zones);
  const auto zone = [&] {
    const int index = zones.back();
    zones.pop_back();
    const auto inset = [&] { return static_cast<int>(50 * random.below(30)); };
    const int x = kMargin + index % 4 * chip.width / 4;
    const int y = kMargin + index / 4 * chip.height / 4;
    return Rect{x + inset(), y + inset(), x + chip.width / 4 - inset(),
                y + chip.height / 4 - inset()};
  };
  if (random.chance(0.5))
    chip.notch = {kMargin + chip.width / 5 / kSite * 4 * kSite,
                  kMargin + chip.height / 5 / kRow * 4 * kRow + kRow * 4, kMargin + chip.width,
                  kMargin + chip.height};
  chip.hard = {zone()};
  chip.soft = {zone()};
  chip.partial = zone();
  chip.regions = {{{zone(), zone()}, true}, {{zone()}, false}};
  const Rect fixed = zone();
  chip.instances.push_back(
      {0,
       {{fixed[0] / kPitch * kPitch + kPitch, fixed[1] / kPitch * kPitch + kPitch}},
       {400, 400, 400, 400}});
  const Rect taps = zone();
  for (int i = 1; i < 4; ++i)
    chip.instances.push_back(
        {2, {{(taps[0] / kSite + 9 * i) * kSite, (taps[1] / kRow / 2 + i) * 2 * kRow}}});
}

void add_instances(RandomChip& chip, RandomStream& random, double utilisation) {
  const auto side = [&] { return static_cast<int>(500 * random.below(4)); };
  for (int i = 0; i < 6; ++i)
    chip.instances.push_back(
        {random.below(2), {}, {side(), side(), side(), side()}, i == 0 ? 0 : -1});
  const auto fill = [&](int region, double room) {
    for (const RandomChip::Instance& one : chip.instances) {
      const RandomChip::Master& master = chip.masters[one.master];
      // A macro spoils the rows that it cuts into.
      if (master.is_macro() && one.region == region)
        room -= 1.0 * (master.width + one.halo[0] + one.halo[2]) *
                (master.height + one.halo[1] + one.halo[3] + kRow);
    }
    for (room *= utilisation; room > 0;) {
      const std::size_t master = random.chance(0.85) ? 2 + random.below(3) : 5 + random.below(3);
      chip.instances.push_back({master, {}, {}, region});
      room -= 1.0 * (chip.masters[master].width + (chip.masters[master].spaced ? 4 * kSite : 0)) *
              chip.masters[master].height;
    }
  };
  const double zone = chip.width / 4.0 * chip.height / 4;
  fill(0, 0.9 * zone);
  fill(1, 0.4 * zone);
  fill(-1, 10.3 * zone - area(chip.notch));

  std::vector<std::string> sinks;
  sinks.reserve(chip.instances.size() + chip.pins);
  for (std::size_t i = 0; i < chip.instances.size(); ++i) sinks.push_back(instance_name(i) + " A");
  for (int pin = 0; pin < chip.pins; ++pin) sinks.push_back(fmt::format("PIN p{}", pin));
  chip.nets.resize(chip.instances.size());
  for (std::size_t i = 0; i < chip.nets.size(); ++i) chip.nets[i] = {instance_name(i) + " Y"};
  for (std::size_t i = 0; i < sinks.size(); ++i)
    chip.nets[(i + 1 + random.below(random.chance(0.1) ? 900 : 20)) % chip.nets.size()].push_back(
        sinks[i]);
}

class SlowCheck {
 public:
  SlowCheck(const RandomChip& chip, const RandomChip::Placement& placement)
      : chip_(chip), placement_(placement) {
    for (std::size_t i = 0; i < chip.instances.size(); ++i) {
      const RandomChip::Pose& pose = placement.at(instance_name(i));
      bodies_.push_back({&chip.instances[i],
                         &chip.masters[chip.instances[i].master],
                         pose.orientation == "FN" || pose.orientation == "S",
                         pose.orientation == "FS" || pose.orientation == "S",
                         {}});
      bodies_.back().rect = {pose.x, pose.y, pose.x + bodies_.back().master->width,
                             pose.y + bodies_.back().master->height};
      fault("symmetry",
            !bodies_.back().mirrored && !bodies_.back().flipped && pose.orientation != "N");
      fault("fixed", chip.instances[i].fixed_at &&
                         *chip.instances[i].fixed_at != std::array{pose.x, pose.y});
    }
  }

  std::vector<std::string> run() {
    double filled = 0;
    for (const Body& body : bodies_) {
      check_areas(body);
      fault("symmetry", body.mirrored && !body.master->mirrors);
      if (!body.master->is_macro()) check_cell(body);
      if (!body.master->is_macro()) filled += shared_area(body.rect, chip_.partial);
      // Its pins are on its left side, half a pitch above its bottom and top.
      if (body.master->is_macro()) fault("tracks", (body.rect[1] + 100) % kPitch > 200);
      for (const Body& other : bodies_) {
        if (&other != &body) check_pair(body, other);
      }
    }
    fault("partial-blockage", filled > 0.3 * area(chip_.partial) + 2.0 * kRow * 5 * kSite);
    check_pins();
    std::ranges::sort(faults_);
    faults_.erase(std::unique(faults_.begin(), faults_.end()), faults_.end());
    return faults_;
  }

 private:
  struct Body {
    const RandomChip::Instance* instance;
    const RandomChip::Master* master;
    bool mirrored;
    bool flipped;
    Rect rect;
  };

  void fault(const char* rule, bool is_broken) {
    if (is_broken) faults_.emplace_back(rule);
  }

  void check_areas(const Body& body) {
    const Rect& rect = body.rect;
    fault("core", shared_area(rect, Rect{kMargin, kMargin, kMargin + chip_.width,
                                         kMargin + chip_.height}) < area(rect));
    fault(body.master->is_macro() ? "core" : "site", shared_area(rect, chip_.notch) > 0);
    fault("blockage", shared_area(rect, chip_.hard) > 0);
    fault("soft-blockage", !body.master->is_macro() && shared_area(rect, chip_.soft) > 0);
    for (int region = 0; region < std::ssize(chip_.regions); ++region) {
      const double inside = shared_area(rect, chip_.regions[region].rects);
      fault("region", body.instance->region == region
                          ? inside < area(rect)
                          : chip_.regions[region].exclusive && inside > 0);
    }
  }

  void check_cell(const Body& body) {
    fault("site", (body.rect[0] - kMargin) % kSite != 0 || (body.rect[1] - kMargin) % kRow != 0);
    // The lowest rail is ground.
    const bool on_power = (body.rect[1] - kMargin) / kRow % 2 == 1;
    fault("rails",
          on_power != (body.master->height == kRow ? body.flipped : body.master->power_below));
  }

  void check_pair(const Body& a, const Body& b) {
    fault("overlap", shared_area(a.rect, b.rect) > 0);
    auto [left, bottom, right, top] = a.instance->halo;
    if (a.mirrored) std::swap(left, right);
    if (a.flipped) std::swap(bottom, top);
    fault("halo",
          shared_area({a.rect[0] - left, a.rect[1] - bottom, a.rect[2] + right, a.rect[3] + top},
                      b.rect) > 0 &&
              shared_area(a.rect, b.rect) == 0);
    if (a.master->is_macro() || b.master->is_macro() || b.rect[1] >= a.rect[3] ||
        a.rect[1] >= b.rect[3])
      return;
    const int gap = b.rect[0] - a.rect[2];
    fault("one-site-gap", gap == kSite && !chip_.has_filler);
    fault("edge-spacing", a.master->spaced && b.master->spaced && gap >= 0 && gap < 2 * kSite);
  }

  void check_pins() {
    std::vector<std::pair<int, int>> places;
    for (int pin = 0; pin < chip_.pins; ++pin) {
      const RandomChip::Pose& pose = placement_.at(fmt::format("p{}", pin));
      fault("tracks", pose.x % kPitch != kPitch / 2 && pose.y % kPitch != kPitch / 2);
      fault("pin", pose.x < 0 || pose.y < 0 || pose.x > chip_.width + 2 * kMargin ||
                       pose.y > chip_.height + 2 * kMargin ||
                       std::ranges::count(places, std::pair(pose.x, pose.y)) > 0);
      places.emplace_back(pose.x, pose.y);
    }
  }

  const RandomChip& chip_;
  const RandomChip::Placement& placement_;
  std::vector<Body> bodies_;
  std::vector<std::string> faults_;
};

}  // namespace

RandomChip::RandomChip(std::uint64_t seed, double utilisation) {
  RandomStream random(seed);
  width = static_cast<int>(80'000 + 4000 * random.below(6));
  height = static_cast<int>(80'000 + 8000 * random.below(3));
  has_filler = random.chance(0.5);
  pins = static_cast<int>(1 + random.below(40));
  masters = {{"RAM", 9000, 7200},           {"ROM", 6100, 10'000, false},
             {"INV", 7 * kSite, kRow},      {"NAND", 10 * kSite, kRow, false},
             {"FLOP", 23 * kSite, kRow},    {"EDGY", 9 * kSite, kRow, true, false, true},
             {"TALL", 5 * kSite, 2 * kRow}, {"TALLP", 4 * kSite, 2 * kRow, true, true}};
  add_rules(*this, random);
  add_instances(*this, random, utilisation);
}

std::string RandomChip::lef() const {
  std::string text = R"(UNITS DATABASE MICRONS 1000 ; END UNITS
    PROPERTYDEFINITIONS LIBRARY LEF58_CELLEDGESPACINGTABLE STRING "CELLEDGESPACINGTABLE EDGETYPE e e 0.4 ;" ; END PROPERTYDEFINITIONS
    SITE core SIZE 0.2 BY 2 ; END core
)";
  for (int layer = 1; layer <= 3; ++layer)
    text +=
        fmt::format("LAYER m{0} TYPE ROUTING ; DIRECTION {1} ; PITCH 0.4 ; WIDTH 0.2 ; END m{0}\n",
                    layer, layer == 2 ? "VERTICAL" : "HORIZONTAL");
  if (has_filler) text += "MACRO FILL CLASS CORE SPACER ; SIZE 0.2 BY 2 ; SITE core ; END FILL\n";
  for (const Master& master : masters) {
    const double w = master.width / 1000.0;
    const double h = master.height / 1000.0;
    const auto pin = [&](const char* name, const char* use, double y, double length) {
      return fmt::format(
          "PIN {0} USE {1} ; PORT LAYER m{2} ; RECT 0 {3:g} {4:g} {5:g} ; END END {0}\n", name, use,
          master.is_macro() ? 3 : 1, y - 0.1, length, y + 0.1);
    };
    text += fmt::format("MACRO {} CLASS {} SIZE {} BY {} ; SYMMETRY X {} ;\n", master.name,
                        master.is_macro() ? "BLOCK ;" : "CORE ; SITE core ;", w, h,
                        master.mirrors ? "Y" : "");
    if (master.spaced) text += "PROPERTY LEF58_EDGETYPE \"EDGETYPE BOTH e ;\" ;\n";
    text += pin("A", "SIGNAL", 0.2, 0.2) + pin("B", "SIGNAL", 0.6, 0.2) +
            pin("Y", "SIGNAL ; DIRECTION OUTPUT", h - 0.2, 0.2);
    if (!master.is_macro()) {
      const bool power_above = master.height == kRow || master.power_below;
      text += pin("LOW", master.power_below ? "POWER" : "GROUND", 0, w) +
              pin("HIGH", power_above ? "POWER" : "GROUND", h, w);
    }
    text += fmt::format("END {}\n", master.name);
  }
  return text;
}

std::string RandomChip::def(const Placement& placement) const {
  const int right = width + 2 * kMargin;
  const int top = height + 2 * kMargin;
  std::string text = "DESIGN random ; UNITS DISTANCE MICRONS 1000 ;\nDIEAREA ";
  text += area(notch) == 0
              ? corners({0, 0, right, top})
              : fmt::format("( 0 0 ) ( {0} 0 ) ( {0} {3} ) ( {2} {3} ) ( {2} {1} ) ( 0 {1} )",
                            right, top, notch[0] + kMargin, notch[1] + kMargin);
  text += " ;\n";
  for (int y = kMargin; y < kMargin + height; y += kRow) {
    const int end = area(notch) > 0 && y >= notch[1] ? notch[0] : kMargin + width;
    text += fmt::format("ROW r{0} core {1} {0} {2} DO {3} BY 1 STEP {4} 0 ;\n", y, kMargin,
                        (y - kMargin) / kRow % 2 == 0 ? "N" : "FS", (end - kMargin) / kSite, kSite);
  }
  text += fmt::format(
      "TRACKS X 200 DO {} STEP 400 LAYER m2 ;\nTRACKS Y 200 DO {} STEP 400 LAYER m1 m3 ;\nREGIONS "
      "2 ;\n",
      right / kPitch, top / kPitch);
  for (std::size_t i = 0; i < regions.size(); ++i) {
    text += fmt::format("- r{}", i);
    for (const Rect& rect : regions[i].rects) text += " " + corners(rect);
    text += regions[i].exclusive ? " + TYPE FENCE ;\n" : " ;\n";
  }
  text += fmt::format("END REGIONS\nCOMPONENTS {} ;\n", instances.size());
  for (std::size_t i = 0; i < instances.size(); ++i) {
    const Instance& one = instances[i];
    text += fmt::format("- {} {}", instance_name(i), masters[one.master].name);
    if (one.fixed_at) {
      text += fmt::format(" + FIXED ( {} {} ) N", (*one.fixed_at)[0], (*one.fixed_at)[1]);
    } else if (const auto pose = placement.find(instance_name(i)); pose != placement.end()) {
      text += fmt::format(" + PLACED ( {} {} ) {}", pose->second.x, pose->second.y,
                          pose->second.orientation);
    }
    if (one.halo != Rect{}) text += fmt::format(" + HALO {}", fmt::join(one.halo, " "));
    text += one.region >= 0 ? fmt::format(" + REGION r{} ;\n", one.region) : " ;\n";
  }
  text += fmt::format("END COMPONENTS\nPINS {} ;\n", pins);
  for (int pin = 0; pin < pins; ++pin) {
    text += fmt::format("- p{0} + NET p{0}", pin);
    if (const auto pose = placement.find(fmt::format("p{}", pin)); pose != placement.end())
      text += fmt::format(" + PLACED ( {} {} ) N", pose->second.x, pose->second.y);
    text += " ;\n";
  }
  text += fmt::format(
      "END PINS\nBLOCKAGES 3 ;\n- PLACEMENT RECT {} ;\n- PLACEMENT + SOFT RECT {} ;\n- PLACEMENT + "
      "PARTIAL 30 RECT {} ;\nEND BLOCKAGES\nNETS {} ;\n",
      corners(hard[0]), corners(soft[0]), corners(partial), nets.size());
  for (std::size_t net = 0; net < nets.size(); ++net)
    text += fmt::format("- n{} ( {} ) ;\n", net, fmt::join(nets[net], " ) ( "));
  return text + "END NETS\nEND DESIGN\n";
}

RandomChip::Placement RandomChip::placement_in(const std::string& def) {
  Placement placement;
  std::istringstream words(def);
  std::string name;
  for (std::string word; words >> word;) {
    if (word == "-") words >> name;
    if (word != "PLACED" && word != "FIXED") continue;
    Pose& pose = placement[name];
    words >> word >> pose.x >> pose.y >> word >> pose.orientation;
  }
  return placement;
}

std::vector<std::string> RandomChip::faults(const Placement& placement) const {
  return SlowCheck(*this, placement).run();
}

}  // namespace wireloom::testing
