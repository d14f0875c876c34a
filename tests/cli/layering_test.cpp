#include <doctest/doctest.h>

#include <filesystem>
#include <map>
#include <set>
#include <string>

#include "support/files.h"
#include "wireloom/base/text.h"

namespace wireloom::testing {
namespace {

namespace fs = std::filesystem;

// What each module may use beside itself, base and simd.
const std::map<std::string, std::set<std::string>> kMayUse = {
    {"base", {}},
    {"simd", {}},
    {"cli", {}},
    {"comm", {}},
    {"device", {}},
    {"results", {}},
    {"netlist", {}},
    {"partition", {}},
    {"generate", {"netlist"}},
    {"chip", {"netlist"}},
    {"formats", {"netlist", "chip"}},
    {"route", {"netlist", "chip"}},
    {"timing", {"netlist", "chip", "route"}},
    {"cost", {"netlist"}},
    {"view", {"netlist", "chip", "cost"}},
    {"group", {"netlist", "chip", "cost", "partition"}},
    {"convert", {"netlist", "chip"}},
    {"place", {"netlist", "chip", "cost", "partition", "comm", "device"}},
    {"flow",
     {"netlist", "chip", "formats", "route", "timing", "cost", "view", "convert", "group",
      "partition", "place", "comm", "device"}},
    {"plcserver", {"netlist", "chip", "formats", "cost", "place"}},
    {"nn", {"device"}},
    {"rl", {"netlist", "formats", "cost", "group", "place", "nn", "comm", "device"}},
    {"snn", {"partition", "comm", "device"}},
    {"tabular", {"device"}},
};

bool may_include(const std::string& module, bool is_header, std::string_view included) {
  if (included.starts_with("CLI/")) return module == "cli" && !is_header;
  const bool heavy = included.starts_with("nlohmann/") || included.starts_with("google/") ||
                     included.ends_with(".pb.h") || included == "mpi.h";
  if (heavy) return !is_header;
  if (!included.starts_with("wireloom/")) return true;
  const std::string used(split(included, '/')[1]);
  if (module == "base") return used == "base";
  return used == module || used == "base" || used == "simd" || kMayUse.at(module).contains(used);
}

TEST_CASE("the layering rule refuses what it should") {
  CHECK(may_include("cost", true, "wireloom/netlist/netlist.h"));
  CHECK_FALSE(may_include("netlist", false, "wireloom/cost/proxy_cost.h"));
  CHECK_FALSE(may_include("place", false, "wireloom/cli/command.h"));
  CHECK_FALSE(may_include("base", true, "nlohmann/json.hpp"));
}

TEST_CASE("each module includes only the modules below it") {
  const fs::path root = source_path("lib/wireloom");
  int includes = 0;
  for (const auto& entry : fs::recursive_directory_iterator(root)) {
    if (!entry.is_regular_file()) continue;
    const std::string file = entry.path().lexically_relative(root);
    const std::string module(split(file, '/')[0]);
    CAPTURE(file);
    REQUIRE(kMayUse.contains(module));
    const std::string text = read_file(entry.path());
    for (const std::string_view line : split(text, '\n')) {
      if (!line.starts_with("#include ")) continue;
      const std::size_t begin = line.find_first_of("\"<") + 1;
      const std::string included(line.substr(begin, line.find_first_of("\">", begin) - begin));
      CAPTURE(included);
      CHECK(may_include(module, file.ends_with(".h"), included));
      CHECK_FALSE(included.starts_with(".."));
      ++includes;
    }
  }
  CHECK(includes > 0);
}

}  // namespace
}  // namespace wireloom::testing
