#include "wireloom/snn/dtb/tables.h"

#include <doctest/doctest.h>
#include <fmt/format.h>

#include <fstream>

#include "support/devices.h"
#include "support/mpirun.h"
#include "support/shell.h"
#include "wireloom/base/half.h"
#include "wireloom/base/random.h"
#include "wireloom/base/text.h"
#include "wireloom/snn/dtb/directory.h"

namespace wireloom::snn::dtb {
namespace {

using namespace wireloom::testing;

constexpr const char* kExample = "$TESTDATA/networks/dtb.json --set neurons=1500 --set voxels=3";

std::string spikes(const TempDir& dir, const std::string& command) {
  const Outcome run = shell(dir, command + " | grep '^[0-9]'");
  INFO(command, run.err);
  REQUIRE(run.status == 0);
  return run.out;
}

TEST_CASE("half-precision numbers convert exactly and round to even") {
  for (std::uint16_t half = 0; half < 0x7BFF; ++half) {
    REQUIRE(to_half(half_to_float(half)) == half);
    REQUIRE(to_half(-half_to_float(half)) == (half | 0x8000));
    const double tie = (half_to_float(half) + 0.0 + half_to_float(half + 1)) / 2;
    REQUIRE(to_half(tie) == half + half % 2);
    REQUIRE(to_half(tie * (1 - 1e-12)) == half);
    REQUIRE(to_half(tie * (1 + 1e-12)) == half + 1);
  }
  CHECK(half_to_float(0x3555) == 0.333251953125F);
  CHECK(to_half(65519.9) == 0x7BFF);
  CHECK(to_half(65520) == 0x7C00);
  CHECK(to_half(-1e300) == 0xFC00);
  CHECK(half_to_float(1) == 0x1p-24F);
}

TEST_CASE("a damaged table is refused or reads as before") {
  for (const std::string kind : {"single", "uint8"}) {
    const std::string folder = testdata("dtb/two_blocks/" + kind);
    std::ifstream stream(folder + "/block_1.npz", std::ios::binary);
    const std::string whole(std::istreambuf_iterator<char>(stream), {});
    RandomStream random(1);
    int refused = 0;
    for (int trial = 0; trial < 150; ++trial) {
      std::string bytes = whole;
      bytes[random.below(bytes.size())] ^= static_cast<char>(1 + random.below(255));
      if (trial % 10 == 0) bytes.resize(random.below(bytes.size()));
      const std::vector<BlockOpener> blocks = {[&] { return NpzReader(folder + "/block_0.npz"); },
                                               [&] { return NpzReader::from_bytes("b", bytes); }};
      try {
        const Tables tables = read_tables(blocks, {}, 1);
        check_synapses(tables, 1, comm::Communicator::solo());
      } catch (const InputError&) {
        ++refused;
        continue;
      }
      for (const char* name : {"property", "weight", "input_neuron_idx", "output_neuron_idx"}) {
        const auto values = [&](const std::string& content) {
          const NpzReader file = NpzReader::from_bytes("b", content);
          NpyArray array = file.open(name);
          std::vector<double> all(array.size());
          array.read(all);
          return all;
        };
        REQUIRE(values(bytes) == values(whole));
      }
    }
    CHECK(refused > 120);
  }
}

TEST_CASE("snn-run gives a folder's reference spikes with their times") {
  const TempDir dir;
  const auto expected = [&](const char* name) {
    return shell(dir, fmt::format(R"(awk 'NR > 1 {{ printf "%d\t%.3f\n", $2 + 1, $1 + 1 }}' )"
                                  "$TESTDATA/dtb/two_blocks/{}/spikes.tsv",
                                  name))
        .out;
  };
  const std::string plain = "snn-run $TESTDATA/dtb/two_blocks/single --duration 200";
  CHECK(spikes(dir, plain) == expected("plain"));
  CHECK(spikes(dir,
               "snn-run $TESTDATA/dtb/two_blocks/uint8/ --duration 100 --set t_steps=10 "
               "--set ou_mean=-0.0625 --set ou_deviation=0 --set 2.g_t=0.004 --set 2.v_h=-56") ==
        expected("substeps"));
  CHECK(shell(dir, plain + " | snn-report | cut -f 1 | xargs").out == "population 0 1 2 3 all\n");

  const std::string voltage =
      " --set record.V_m.neurons=[36] --set record.spikes=none "
      "--precision double --voltages-out - -o s.tsv | awk '$2 == 200 { printf \"%.3f\", $3 }'";
  CHECK(shell(dir, plain + voltage).out ==
        shell(dir,
              "awk '$1 == 199 && $2 == 35 { printf \"%.3f\", $4 }' "
              "$TESTDATA/dtb/two_blocks/plain/samples.tsv")
            .out);
  CHECK(contains(dir.read("s.tsv"), "# finished 200 0"));

  CHECK(shell(dir, plain + " --verify 20 --report r.json").status == 0);
  CHECK(contains(dir.read("r.json"), "largest_voltage_difference_mv"));

  for (const auto& [flags, message] : std::vector<std::pair<std::string, std::string>>{
           {"--set 9.C=1", "there is no population 9"},
           {"--set C=0", "C must be above 0"},
           {"--set tau=1", "no parameter 'tau'"},
           {"--set delta_t=x", "expected NAME=NUMBER"}}) {
    const Outcome refused = shell(dir, fmt::format("{} {}", plain, flags));
    CHECK(refused.status == 2);
    CHECK(contains(refused.err, message));
  }
  CHECK(contains(shell(dir, "snn-run . --duration 1").err, "there is no block_0.npz"));
}

TEST_CASE("exported tables run like their network") {
  const TempDir dir;
  const std::string network = fmt::format("snn-run {} --precision double", kExample);
  const std::string expected = spikes(dir, network + " --duration 150");
  CHECK(split(expected, '\n').size() > 2000);
  REQUIRE(shell(dir, network + " --tables-out a --blocks 7 --compress && "
                               "snn-run a --tables-out b --weight-type double")
              .status == 0);
  for (const std::string folder : {"a", "b"}) {
    CHECK(spikes(dir, "snn-run --duration 150 --precision double " + folder) == expected);
  }
  CHECK(contains(shell(dir, "snn-run a/block_0.npz").err, "name the folder"));
  CHECK(contains(shell(dir, network + " --tables-out a --blocks 2").err, "block_2.npz would be"));
  CHECK(contains(shell(dir, network + " --tables-out c --set projections.0.each.0.delay=2").err,
                 "delay of one step"));
  CHECK(contains(shell(dir, "snn-run $TESTDATA/networks/cuba.json --tables-out c").err,
                 "only the model dtb"));
  CHECK(contains(
      shell(dir,
            network + " --tables-out b --weight-type uint8 --set projections.0.each.0.weight=2")
          .err,
      "the weight 2 is beyond uint8"));
  CHECK(spikes(dir, "snn-run --duration 150 --precision double b") == expected);
}

TEST_CASE("copies of a network are rebased") {
  const TempDir dir;
  REQUIRE(shell(dir, fmt::format("snn-run {} --tables-out a && cp a/block_0.npz a/block_1.npz",
                                 kExample))
              .status == 0);
  const auto last_id = [&](const std::vector<std::string>& settings) {
    return read_directory(dir.path("a"), settings, {}, Precision::kSingle, 1)
        .blueprint.populations.back()
        .name;
  };
  CHECK(last_id({}) == "11");
  CHECK(last_id({"allow_rebase=false"}) == "5");
}

const char* const kBusy =
    "snn-run a --duration 60 --set t_steps=3 --set ou_mean=0.1 --set 1.g_t=0.001 "
    "--set 2.g_ahp=0.01 --set 2.alpha_constant=1 --set 3.g_da=0.0001 --verify 30";

TEST_CASE("the model's spikes do not depend on threads, vectors or a checkpoint") {
  const TempDir dir;
  REQUIRE(
      shell(dir, fmt::format("snn-run {} --tables-out a --blocks 2 --weight-type half", kExample))
          .status == 0);
  const std::string run = kBusy;
  const std::string expected = spikes(dir, run + " --threads 1");
  CHECK(spikes(dir, run + " --threads 3") == expected);
  CHECK(spikes(dir, "WIRELOOM_SIMD=avx2 " + run) == expected);
  CHECK(spikes(dir, "WIRELOOM_SIMD=none " + run) == expected);
  const std::string saving = run + " -o s.tsv --checkpoint c --resume";
  CHECK(spikes(dir, saving + " --duration 25 && " + saving + " && cat s.tsv") == expected);
}

TEST_CASE("the model's spikes do not depend on the ranks") {
  if (skip_without_mpi()) return;
  const TempDir dir;
  REQUIRE(
      shell(dir, fmt::format("snn-run {} --tables-out a --blocks 2 --weight-type half", kExample))
          .status == 0);
  CHECK(spikes(dir, mpirun(3) + kBusy + " --assign round-robin") == spikes(dir, kBusy));
}

TEST_CASE("the model takes inputs and delays, also on the device") {
  const TempDir dir;
  dir.write("n.json", R"({"dt": 1, "duration": 6, "populations": [
      {"name": "S", "size": 1, "model": "spike_source", "params": {"times": [1]}},
      {"name": "A", "size": 1, "model": "dtb", "params": {"noise_rate": 0, "g_L": 0,
       "g_NMDA": 0.1, "g_GABAa": 0.1, "tau_NMDA": 0, "tau_GABAa": 0}}],
    "inputs": [{"type": "spikes", "target": "A", "times": [3], "weight": 0.5, "receptor": 2},
               {"type": "dc", "target": "A", "amplitude": 1, "start": 4}],
    "projections": [{"source": "S", "target": "A", "rule": "all_to_all", "receptor": 1,
                     "weight": 0.2, "delay": 2}],
    "record": {"spikes": "none", "V_m": {"neurons": [2]}}})");
  for (const std::string& device : {std::string("cpu"), test_device_name()}) {
    // NMDA adds 0.1 * 57.5 * 0.2, GABAa 0.1 * (-70 + 56.35) * 0.5, and then the current 1.
    CHECK(shell(dir, "snn-run n.json -o /dev/null --voltages-out - --device " + device +
                         " | grep '^2' | cut -f 3 | xargs printf '%.2f '")
              .out == "-57.50 -57.50 -56.35 -56.35 -57.03 -56.03 ");
  }
  REQUIRE(shell(dir, fmt::format("snn-run {} --tables-out a", kExample)).status == 0);
  CHECK(spikes(dir, kBusy + (" --device " + test_device_name())) == spikes(dir, kBusy));
}

TEST_CASE("a network of several models resumes on the device") {
  const TempDir dir;
  dir.write("n.json", R"({"dt": 0.5, "duration": 80, "populations": [
      {"name": "A", "size": 70, "model": "dtb", "params": {"I_ext": 0.8}},
      {"name": "B", "size": 50, "model": "iaf_psc_exp", "params": {"I_e": 370}}],
    "inputs": [{"type": "poisson", "target": "A", "rate": 200, "weight": 0.3}],
    "projections": [
      {"source": ["A", "B"], "target": "A", "rule": "fixed_indegree", "indegree": 9,
       "receptor": 0, "weight": 0.5, "weight2": 0.25,
       "delay": {"distribution": "uniform", "min": 0.5, "max": 4}},
      {"source": "A", "target": "B", "rule": "fixed_indegree", "indegree": 9, "weight": 90}]})");
  const std::string saving = "snn-run n.json -o s.tsv --checkpoint c --resume --device ";
  const std::string expected = spikes(dir, "snn-run n.json");
  CHECK(contains(expected, "\n120\t"));
  CHECK(spikes(dir,
               fmt::format("{0}{1} --duration 31.5 && {0}cpu --duration 50 && {0}{1} && cat s.tsv",
                           saving, test_device_name())) == expected);
}

TEST_CASE("snn-report gives the BOLD signal of each voxel") {
  const TempDir dir;
  const Outcome report = shell(dir, R"(awk 'BEGIN { for (t = 1; t <= 600; ++t) print 7, t }' |
      snn-report --population 2=1-150 --population 3=151-200 --population 5=201-210 --stop 600 \
        --bold-out - --scan 200 | awk '$2 == 1 { printf "%s %s %.7f ", $1, $3, $4 }')");
  CHECK(report.out == "200 0.005 0.1243130 400 0.005 0.1011413 600 0.005 0.0816536 ");
}

}  // namespace
}  // namespace wireloom::snn::dtb
