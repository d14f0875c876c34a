#pragma once

#include <doctest/doctest.h>

#include "support/shell.h"
#include "wireloom/base/json.h"
#include "wireloom/rl/checkpoint.h"

namespace wireloom::testing {

inline const std::string kDesign = " --netlist-file n --init-placement p ";
inline const std::string kBrief = kDesign + "--finish-interval 2 --finish-moves 20 --threads 1 ";
inline const std::string kCt =
    "--policy ct --std-cell-placer-mode fd --num-episodes-per-iteration 4 --num-epochs 1 "
    "--per-replica-batch-size 8 --decay-iterations 9 ";

/// With two made-up designs: n and p, and n2 and p2.
struct Bench : TempDir {
  Bench() {
    run("netlist-gen --macros 6 --cells 300 --clusters 10 --macro-share 0.3 -o n --plc-out p && "
        "netlist-gen --macros 4 --cells 300 --clusters 8 --macro-share 0.3 --seed 2 -o n2 "
        "--plc-out p2");
  }

  Outcome run(const std::string& command, int status = 0) const {
    const Outcome outcome = shell(*this, command);
    INFO(command, "\n", outcome.err);
    REQUIRE(outcome.status == status);
    return outcome;
  }

  void refuses(const std::string& command, std::string_view message, int status = 2) const {
    const std::string err = run(command, status).err;
    INFO(command, "\n", err);
    CHECK(contains(err, message));
  }

  [[nodiscard]] Json figures(const std::string& report) const {
    return Json::parse(read(report), {report, 1})["figures"];
  }

  [[nodiscard]] rl::Snapshot policy(const std::string& root) const {
    return rl::read_snapshot(InputFile(path(root + "/111/policy.bin")));
  }
};

}  // namespace wireloom::testing
