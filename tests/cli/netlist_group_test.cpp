#include <doctest/doctest.h>

#include "support/cell_designs.h"
#include "support/shell.h"
#include "wireloom/formats/design_files.h"

namespace wireloom::testing {
namespace {

void write_flat(const TempDir& dir) {
  OutputFile out(dir.path("flat.pb.txt"));
  formats::write_design_stream(out, mesh_design(30, 3));
  out.commit();
}

TEST_CASE("netlist-group gives the same bytes on any threads, and passes its own result through") {
  const TempDir dir;
  write_flat(dir);
  const Outcome run = shell(dir,
                            "netlist-group flat.pb.txt -k 20 --threads 1 -o one && "
                            "netlist-group -k 20 --threads 3 <flat.pb.txt | cmp - one && "
                            "netlist-group one | cmp - one");
  CAPTURE(run.err);
  CHECK(run.status == 0);
  CHECK(contains(run.err, "grouped already"));
}

TEST_CASE("netlist-group takes back a partition of the hypergraph that it wrote") {
  const TempDir dir;
  write_flat(dir);
  const Outcome run = shell(dir, R"(
      netlist-group flat.pb.txt -k 9 --hypergraph-out job.hgr --fixed-out job.fix -o /dev/null &&
      awk '{ print $1 < 0 ? 9 + NR % 2 : $1 }' job.fix >job.part &&
      netlist-group flat.pb.txt -k 9 --partition job.part --no-breakup --groups-out groups \
        --map-out map --grid 6,5 --cell-area-utilization 0.8 -o out --plc-out out.plc --report r.json &&
      sort -u groups | wc -l && wc -l <map)");
  CAPTURE(run.err);
  CHECK(run.out == "9\n902\n");  // Three macros, four ports and two blocks; a row for each cell.
  CHECK(contains(dir.read("out.plc"), "Columns : 6  Rows : 5"));
  CHECK(contains(dir.read("out"), "f: 1.25"));
  CHECK(contains(dir.read("r.json"), "\"fixed_groups\": 7"));
}

TEST_CASE("netlist-group leaves no output behind when it fails") {
  const TempDir dir;
  write_flat(dir);
  dir.write("short.part", "0\n1\n");
  const Outcome run =
      shell(dir, "netlist-group flat.pb.txt --partition short.part -o out --map-out map");
  CHECK(run.status == 2);
  CHECK(contains(run.err, "short.part"));
  CHECK_FALSE(dir.has("out"));
  CHECK_FALSE(dir.has("map"));
}

}  // namespace
}  // namespace wireloom::testing
