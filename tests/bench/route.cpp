// OPENROAD may name an `openroad`, which then routes the same files in the same run.

#include <fmt/format.h>

#include <sstream>

#include "bench/real_designs.h"
#include "bench/runner.h"
#include "route/support.h"
#include "support/shell.h"
#include "wireloom/base/json.h"
#include "wireloom/base/resources.h"

namespace wireloom::bench {
namespace {

using testing::TempDir;

constexpr double kAdjustmentStep = 0.05;

struct Routed {
  Usage usage;
  route::Totals totals;
};

Routed route_with_ours(const TempDir& dir, const std::vector<std::string>& files, int runs) {
  std::string command = "chip-route -q --json";
  for (const std::string& file : files) command += fmt::format(" {}", testing::shell_quote(file));
  const Usage usage = measure_command(dir, command + " || [ $? = 1 ]", runs);
  const Json json = Json::parse(usage.out, {"chip-route"});
  return {usage,
          {*json["capacity"].number(), *json["demand"].number(), *json["overflow"].number()}};
}

Routed route_with_openroad(const TempDir& dir, const std::vector<std::string>& files,
                           std::string_view flags = "") {
  std::string script;
  std::string settings;
  for (const std::string& file : files) {
    if (testing::contains(file, ".lef")) script += fmt::format("read_lef {{{}}}\n", file);
    if (testing::contains(file, ".def")) script += fmt::format("read_def {{{}}}\n", file);
    if (file.ends_with(".tcl")) settings += testing::read_file(file);
  }
  // The other settings would need a Liberty file.
  std::istringstream lines(settings);
  for (std::string line; std::getline(lines, line);)
    script += testing::contains(line, "routing_layer") ? line + "\n" : "";
  dir.write("route.tcl", fmt::format("{}global_route -congestion_iterations 30 -allow_congestion "
                                     "-verbose {}\n",
                                     script, flags));
  Routed routed{measure_command(dir, R"("$OPENROAD" -threads max -exit route.tcl |)"
                                     "awk '/^Total  / { print $2, $3, $NF }' | tail -1"),
                {}};
  std::istringstream(routed.usage.out) >> routed.totals.capacity >> routed.totals.demand >>
      routed.totals.overflow;
  return routed;
}

void route_public_designs() {
  const TempDir dir;
  for (const std::string& design : kRealDesigns) {
    if (skip_without(design, "reference/placed.def.gz")) continue;
    const std::vector<std::string> files = testing::placed_design_files(design);
    const Routed ours = route_with_ours(dir, files, 7);
    Row time{design + ": read and route", "s", ours.usage.seconds};
    Row capacity{design + ": capacity", "edges", ours.totals.capacity};
    Row demand{design + ": demand", "edges", ours.totals.demand};
    Row overflow{design + ": overflow", "edges", ours.totals.overflow};
    if (has_openroad()) {
      const Routed fast = route_with_openroad(dir, files);
      const Routed cugr = route_with_openroad(dir, files, "-use_cugr");
      capacity.peer = demand.peer = overflow.peer = "FastRoute";
      overflow.peer_figure = fast.totals.overflow;
      capacity.peer_figure = fast.totals.capacity;
      demand.peer_figure = fast.totals.demand;
      time.peer = fast.usage.seconds < cugr.usage.seconds ? "FastRoute" : "CUGR";
      time.peer_figure = std::min(fast.usage.seconds, cugr.usage.seconds);
      time.target = *time.peer_figure / 4;
    }
    for (const Row& row : {time, capacity, demand, overflow}) print(row);
  }
}

// The adjustment of every layer is raised until the design overflows.
void route_to_the_limit() {
  if (testing::skip_without_public_data("chips")) return;
  const TempDir dir;
  for (const auto& [design, layers] : {std::pair<std::string, std::string>("riscv32i", "M2-M7"),
                                       {"tinyrocket", "metal2-metal10"}}) {
    std::vector<std::string> files = testing::placed_design_files(design);
    const double usual = route_with_ours(dir, files, 7).usage.seconds;
    files.push_back(dir.path("step.tcl"));
    const auto adjust = [&, &layers = layers](int step) {
      dir.write("step.tcl", fmt::format("set_global_routing_layer_adjustment {} {:.2f}\n", layers,
                                        step * kAdjustmentStep));
      return files;
    };
    int step = 1;
    while (route_with_ours(dir, adjust(step), 1).totals.overflow == 0) ++step;
    print({design + ": to give up", "s", route_with_ours(dir, files, 7).usage.seconds, 3 * usual,
           "ours as it is", usual});
    Row row{design + ": first adjustment that overflows", "share", step * kAdjustmentStep};
    if (has_openroad()) {
      --step;
      while (route_with_openroad(dir, adjust(step)).totals.overflow == 0) ++step;
      row.peer = "FastRoute, from a step before ours";
      row.peer_figure = step * kAdjustmentStep;
    }
    print(row);
  }
}

void route_large_designs() {
  for (const int cells : {150'000, 1'500'000}) {
    const TempDir dir;
    testing::write_routing_design(dir, cells);
    dir.write("mesh.tcl", route::adjusted(0.2));
    const std::vector files = {dir.path("mesh.lef"), dir.path("mesh.def"), dir.path("mesh.tcl")};
    const std::string name = fmt::format("{} made-up cells: ", cells);
    const auto target = [&](double value) {
      return cells == 150'000 ? std::optional(value) : std::nullopt;
    };
    const Usage usual = route_with_ours(dir, files, 3).usage;
    print({name + "read and route", "s", usual.seconds, target(5)});
    print({name + "read and route", "MB", usual.peak_mb});

    const chip::Chip chip = route::chip_of_files(files);
    const route::Router router(chip);
    const route::Capacities capacities = router.capacities(chip.poses);
    for (const route::Depth depth : {route::Depth::kRudy, route::Depth::kLShapes}) {
      const route::Options options{depth, false, 1, default_thread_count()};
      const double seconds =
          median_seconds(9, [&] { std::ignore = router.route(chip.poses, capacities, options); });
      print({name + (depth == route::Depth::kRudy ? "RUDY" : "L shapes"), "ms", 1e3 * seconds,
             target(50)});
    }

    dir.write("mesh.tcl", route::adjusted(0.5));
    print({name + "to give up", "s", route_with_ours(dir, files, 3).usage.seconds,
           3 * usual.seconds, "ours as it is", usual.seconds});
  }
}

const Benchmark kRoutePublic("route/public", route_public_designs);
const Benchmark kRouteLimit("route/limit", route_to_the_limit);
const Benchmark kRouteScale("route/scale", route_large_designs);

}  // namespace
}  // namespace wireloom::bench
