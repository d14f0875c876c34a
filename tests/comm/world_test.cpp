#include <doctest/doctest.h>
#include <fmt/format.h>

#include "support/mpirun.h"
#include "support/shell.h"
#include "wireloom/comm/communicator.h"

namespace wireloom::testing {
namespace {

const std::string kProbe = "\"$BUILD/tests/comm-probe\" ";

TEST_CASE("a process on its own gathers its own bytes") {
  comm::Communicator& solo = comm::Communicator::solo();
  const std::string bytes("a\0b", 3);
  CHECK(solo.rank() == 0);
  CHECK(solo.size() == 1);
  CHECK(solo.all_gather(bytes) == std::vector{bytes});
}

TEST_CASE("one copy runs without starting MPI") {
  const TempDir folder;
  for (const std::string launcher : {"", "SLURM_NTASKS=8 ", "SLURM_STEP_NUM_TASKS=1 ",
                                     "OMPI_COMM_WORLD_SIZE=1 SLURM_STEP_NUM_TASKS=4 "}) {
    CAPTURE(launcher);
    // MPI could not start with this transport.
    const Outcome run = shell(folder, fmt::format("OMPI_MCA_pml=none {}{}", launcher, kProbe));
    CHECK(run.status == 0);
    CHECK(run.out == "rank 0 of 1 has 1 intact\n");
  }
}

TEST_CASE("copies that MPI does not join are refused") {
  const TempDir folder;
  const Outcome run = shell(folder,
                            "OMPI_MCA_ess_singleton_isolated=1 OMPI_MCA_pml=ob1 OMPI_MCA_btl=self "
                            "LSAN_OPTIONS=detect_leaks=0 PMI_SIZE=4 " +
                                kProbe);
  CHECK(run.status == 3);
  CHECK(run.out.empty());
  CHECK(contains(run.err, "(PMI_SIZE), but"));
}

TEST_CASE("ranks gather and exchange messages of any length, and rank 0 alone speaks and reports") {
  if (skip_without_mpi()) return;
  const TempDir folder;
  for (const int length : {0, 3, 1 << 16, 9'000'000}) {
    CAPTURE(length);
    const Outcome run = shell(
        folder, fmt::format("{}{}--length {} --report r.json | sort", mpirun(3), kProbe, length));
    CHECK(run.status == 0);
    CHECK(run.out ==
          "rank 0 of 3 has 3 intact\nrank 1 of 3 has 3 intact\nrank 2 of 3 has 3 intact\n");
    CHECK(run.err == "comm-probe: joined\n");
    CHECK(contains(folder.read("r.json"), "\"rank\": 0"));
    CHECK(shell(folder, "ls -A").out == "r.json\n");
  }
}

TEST_CASE("an error on one rank ends them all, with its message and status") {
  if (skip_without_mpi()) return;
  const TempDir folder;
  const Outcome run = shell(folder, mpirun(3) + kProbe + "--failing-rank 2");
  CHECK(run.status == 2);
  CHECK(run.out.empty());
  CHECK(contains(run.err, "comm-probe: a.plc:7: no such node\n"));
}

TEST_CASE("a check that fails on every rank still leaves the report") {
  if (skip_without_mpi()) return;
  const TempDir folder;
  const Outcome run = shell(folder, mpirun(3) + kProbe + "--fail-check --report r.json");
  CHECK(run.status == 1);
  CHECK(contains(run.err, "comm-probe: not legal\n"));
  CHECK(contains(folder.read("r.json"), "\"exit_status\": 1"));
}

}  // namespace
}  // namespace wireloom::testing
