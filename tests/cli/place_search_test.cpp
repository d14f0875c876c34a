#include <doctest/doctest.h>

#include "support/designs.h"
#include "support/mpirun.h"
#include "support/shell.h"

namespace wireloom::testing {
namespace {

constexpr std::string_view kMakeChip = "netlist-gen -q --macros 12 -o n --plc-out p; ";

TEST_CASE("ranks share out the chains and change no byte") {
  if (skip_without_mpi()) return;
  const TempDir dir;
  const std::string place = "place-macros n p --effort 1 --chains 5 --threads 1";
  REQUIRE(shell(dir, std::string(kMakeChip) + place + " -o one").status == 0);
  const Outcome three = shell(dir, mpirun(3) + place);
  CHECK(three.status == 0);
  CHECK(three.out == dir.read("one"));
  CHECK(shell(dir,
              mpirun(2) + "place-macros n p --time-limit 0.5 -o timed && plc-cost --check n timed")
            .status == 0);
  CHECK(shell(dir, mpirun(2) + "place-macros n p -o no/such/folder").status == 2);
}

TEST_CASE("an interrupted search resumes to the very same placement") {
  const TempDir dir;
  const Outcome outcome = shell(dir, std::string(kMakeChip) + R"(
      flags='n p --effort 8 --chains 2 --threads 1'
      place-macros $flags -o unbroken
      place-macros $flags --checkpoint c -o cut & pid=$!
      until [ -e c ]; do sleep 0.01; done
      sleep 0.1; kill $pid; wait $pid
      place-macros $flags --checkpoint c --resume -o resumed && cmp unbroken resumed)");
  CHECK(outcome.status == 0);
  CHECK(contains(outcome.err, "going on from c"));

  for (const auto& [command, message] :
       {std::pair{"place-macros n p --seed 2", "c:2: the checkpoint is of another design"},
        {"place-macros n p --smooth 1", "c:2: the checkpoint is of another design"},
        {"sed -i '$d' c; place-macros n p --effort 8 --chains 2", "the checkpoint ends early"}}) {
    const Outcome refused = shell(dir, std::string(command) + " --checkpoint c --resume");
    CHECK(refused.status == 2);
    CHECK(contains(refused.err, message));
  }
}

TEST_CASE("a checkpoint of version 1 still opens") {
  const TempDir dir;
  const Outcome outcome =
      shell(dir, R"(cp "$TESTDATA/search-v1.checkpoint" c; cd "$TESTDATA/cost-cases/worked_example"
      place-macros netlist.pb.txt placement.plc --checkpoint "$OLDPWD/c" --resume | plc-cost --check netlist.pb.txt -)");
  CHECK(outcome.status == 0);
  CHECK(contains(outcome.err, "going on from"));
}

TEST_CASE("plc-cost names each broken physical rule") {
  const TempDir dir;
  dir.write("n", "# FP bbox: {0 0} {100 100}\n" +
                     node_text("a", {"type=macro", "width=20", "height=20", "x=20", "y=20"}) +
                     node_text("b", {"type=macro", "width=20", "height=20", "x=45", "y=20"}) +
                     node_text("Grp_0", {"type=macro", "width=4", "height=4", "x=80", "y=80"}));
  dir.write("grid", "wireloom-floorplan 1\nmanufacturing-grid 2\nmacro a orientations S\n");
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"--channel 6", "'a' and 'b' are closer than the channel of 6"},
      {"--channel 1 --halo 6", "'a' and 'b' are closer than a halo allows"},
      {"--channel 11", "'a' leaves less than the channel of 11 to the edge"},
      {"--channel 1 --keep-out 0,0,11,11", "'a' overlaps the keep-out 0 0 11 11"},
      {"--channel 1 --fence 'b=0,0,50,50'", "'b' is outside its fence"},
      {"--channel 1 --floorplan grid", "'b' is off its tracks or the manufacturing grid"},
      {"--channel 1 --floorplan grid", "'a' may not lie in orientation N"},
      {"--channel 1 <(echo 2 22 22 N 0)", "the cluster 'Grp_0' has its centre on 'a'"},
  };
  CHECK(shell(dir, "plc-cost --check n --channel 5 --halo 5").status == 0);
  for (const auto& entry : cases) {
    CAPTURE(entry.first);
    const Outcome outcome = shell(dir, "plc-cost --check n " + entry.first);
    CHECK(outcome.status == 1);
    CHECK(contains(outcome.err, entry.second));
    CHECK(shell(dir, "place-macros --effort 0.1 n " + entry.first +
                         " -o out && plc-cost --check n out " +
                         entry.first.substr(0, entry.first.find('<')))
              .status == 0);
  }
}

}  // namespace
}  // namespace wireloom::testing
