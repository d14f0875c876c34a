// Grouping and cell placement, beside hMETIS's published clustering and OpenROAD's placements.

#include <fmt/format.h>

#include "bench/runner.h"
#include "wireloom/base/json.h"
#include "wireloom/formats/design_files.h"
#include "wireloom/place/cells/force_directed.h"

namespace wireloom::bench {
namespace {

using testing::TempDir;

const std::string kAriane = R"("$DATA"/placement/ariane133_ng45/)";
const std::string kPlace =
    "place-stdcells net.pb.txt net.plc --floorplan net.floorplan --report r.json -o out.plc ";

double figure(const TempDir& dir, const std::string& key) {
  return *Json::parse(dir.read("r.json"), {"r.json"})["figures"][key].number();
}

void convert(const TempDir& dir, const std::string& design) {
  measure_command(dir, "netlist-convert " + design +
                           " -o net.pb.txt --plc-out net.plc --floorplan-out net.floorplan");
}

// Of out.plc, as netlist-convert reads it from the design's own format.
double written_wirelength(const TempDir& dir, const std::string& design, const std::string& file,
                          const std::string& companions, std::string_view flags = "") {
  measure_command(dir,
                  fmt::format("netlist-convert {0} --netlist net.pb.txt --plc out.plc --with-cells "
                              "{3} -o {1} && netlist-convert {2} {1} --to none --report r.json",
                              design, file, companions, flags));
  return figure(dir, "hpwl");
}

// On the canvas that the published clustering was made for.
const std::string kPublishedAriane = kAriane + "flat.pb.txt.gz --canvas 1433.406,1433.406";

void grouping_time() {
  if (testing::skip_without_public_data("placement/ariane133_ng45")) return;
  const TempDir dir;
  const Usage usage =
      measure_command(dir, "netlist-group " + kPublishedAriane + " -o g.pb.txt --report r.json", 3);
  print({"Ariane: grouping", "s", usage.seconds, 15});
  print({"Ariane: grouping", "MB", usage.peak_mb});
  print({"Ariane: grouping", "nets cut", figure(dir, "cut"), {}, "hMETIS (published)", 20480});
}

// The flat wirelength once the macros are placed on each clustering and the cells around them.
void grouping_quality() {
  if (testing::skip_without_public_data("partition/ariane133.part.647.gz")) return;
  constexpr int kSeeds = 3;
  const TempDir dir;
  const auto carried_back = [&](const std::string& flags) {
    const std::string& flat = kPublishedAriane;
    const std::string back = "place-stdcells " + flat +
                             " --grouped g.pb.txt --grouped-plc p.plc --map map --report r.json "
                             "-o out.plc";
    std::pair<double, double> mean;
    for (int seed = 1; seed <= kSeeds; ++seed) {
      measure_command(dir, fmt::format("netlist-group {0} {1} --seed {2} -o g.pb.txt --map-out map "
                                       "&& place-macros g.pb.txt --seed {2} -o p.plc",
                                       flat, flags, seed));
      measure_command(dir, back + " --method none");
      mean.first += figure(dir, "hpwl") / kSeeds;
      measure_command(dir, back);
      mean.second += figure(dir, "hpwl") / kSeeds;
    }
    return mean;
  };
  const auto ours = carried_back("");
  const auto shipped = carried_back(R"(--partition "$DATA"/partition/ariane133.part.647.gz)");
  const std::string peer = "the published clustering";
  print({"Ariane: cells at their clusters", "um", ours.first, shipped.first, peer, shipped.first});
  print({"Ariane: cells placed", "um", ours.second, shipped.second, peer, shipped.second});
}

void force_directed() {
  if (testing::skip_without_public_data("placement/ariane133_ng45")) return;
  formats::DesignSource source;
  source.netlist = testing::public_data("placement/ariane133_ng45/netlist.pb.txt.gz");
  source.plc = testing::public_data("placement/ariane133_ng45/legalized.plc");
  source.flags.square_soft_macros = true;
  Design design = formats::load_design(source);
  const place::ForceOptions options{place::default_force_phases(design.settings.canvas_um)};
  const double seconds = median_seconds(11, [&] { place::place_by_forces(design, options); });
  print({"Ariane: fd, 300 steps", "ms", 1e3 * seconds, 50});
  const Usage whole = measure_command(
      TempDir(),
      fmt::format("place-stdcells {0}netlist.pb.txt.gz {0}legalized.plc --method fd "
                  "--square-soft-macros -o out.plc",
                  kAriane),
      11);
  print({"Ariane: fd, with reading and writing", "ms", 1e3 * whole.seconds});
}

void adaptec() {
  if (testing::skip_without_public_data("placement/adaptec1_sky130hd")) return;
  const TempDir dir;
  const std::string lefs = R"("$DATA"/placement/adaptec1_sky130hd/{*.tlef,*.lef.gz})";
  const std::string design = lefs + R"( "$DATA"/placement/adaptec1_sky130hd/adaptec1.def.gz)";
  convert(dir, design);
  const Usage usage = measure_command(dir, kPlace + "--density 1");
  print({"adaptec1: legal", "s", usage.seconds, 60});
  print({"adaptec1: legal", "MB", usage.peak_mb, 500});
  print({"adaptec1: legal", "um", written_wirelength(dir, design, "out.def", lefs)});
}

void beside_openroad() {
  if (testing::skip_without_public_data("placement/openroad")) return;
  struct Case {
    std::string name;
    std::string extension;
    double published_um;
  };
  const std::string lef = R"("$DATA"/placement/openroad/nangate45.lef.gz)";
  for (const Case& c : {Case{"gcd", "def", 2594.019}, Case{"dynamic_node", "def.gz", 383022.8}}) {
    const TempDir dir;
    const std::string stem = fmt::format(R"({0} "$DATA"/placement/openroad/{1}/{1})", lef, c.name);
    const std::string global = kPlace + "--density 0.7 --no-legalize ";
    convert(dir, stem + "_placed." + c.extension);
    measure_command(dir, global + "--method none");
    const double their_overflow = figure(dir, "overflow");

    const std::string design = stem + "." + c.extension;
    convert(dir, design);
    const std::string name = c.name + ": global";
    print({name, "s", measure_command(dir, global + "--overflow 0.099").seconds});
    print({name, "overflow", figure(dir, "overflow"), 0.099, "OpenROAD's result", their_overflow});
    print({name, "um", written_wirelength(dir, design, "out.def", lef, "--allow-illegal"),
           c.published_um, "OpenROAD (published)", c.published_um});
    print({c.name + ": legal", "s", measure_command(dir, kPlace + "--density 0.7").seconds});
    print({c.name + ": legal", "um", written_wirelength(dir, design, "out.def", lef)});
  }
}

void mixed_size() {
  if (testing::skip_without_public_data("placement/iccad04")) return;
  for (const char* name : {"ibm01", "ibm02", "ibm03"}) {
    const TempDir dir;
    const std::string design = fmt::format(R"("$DATA"/placement/iccad04/{0}/{0}.aux)", name);
    convert(dir, design);
    const std::string measure = fmt::format("{}: mixed size, legal", name);
    const Usage usage = measure_command(dir, kPlace + "--move-macros --density 1 --no-flip");
    print({measure, "s", usage.seconds, 20});
    print({measure, "units", written_wirelength(dir, design, "out.pl", design)});
  }
}

const Benchmark kGroupingTime("group/time", grouping_time);
const Benchmark kGroupingQuality("group/quality", grouping_quality);
const Benchmark kForceDirected("cells/fd", force_directed);
const Benchmark kAdaptec("cells/adaptec1", adaptec);
const Benchmark kOpenRoad("cells/openroad", beside_openroad);
const Benchmark kMixedSize("cells/iccad04", mixed_size);

}  // namespace
}  // namespace wireloom::bench
