#include <doctest/doctest.h>

#include <atomic>

#include "support/files.h"
#include "wireloom/base/hash.h"
#include "wireloom/base/json.h"
#include "wireloom/base/name_table.h"
#include "wireloom/base/numbers.h"
#include "wireloom/base/random.h"
#include "wireloom/base/resources.h"
#include "wireloom/base/text.h"
#include "wireloom/base/threads.h"

namespace wireloom::testing {
namespace {

TEST_CASE("decimals have no exponent and read back exactly") {
  CHECK(format_decimal(1.5e-7) == "0.00000015");
  CHECK(format_decimal(-0.0) == "0");
  CHECK(format_decimal(2, 3) == "2.000");
  CHECK(format_decimal(0.12345, 3) == "0.12345");
  RandomStream random(1);
  for (int i = 0; i < 1000; ++i) {
    const double value = random.normal() * std::pow(10, random.uniform(-300, 300));
    CHECK(parse_number<double>(format_decimal(value)) == value);
  }
  for (const char* bad : {"", "+", "+-1", "1,5", "inf", "nan", "1e999", "0x10", "1 "}) {
    CHECK_FALSE(parse_number<double>(bad));
  }
}

TEST_CASE("a user's text is made printable") {
  CHECK(printable("é\tb\n\x1b[0m\xff") == "é\\tb\\n\\x1b[0m\\xff");
  CHECK(quote_excerpt(std::string(1000, 'x')).size() < 200);
}

TEST_CASE("the generator and the hash match their published test vectors") {
  // Random123's known answers.
  using Words = std::array<std::uint32_t, 4>;
  CHECK(philox({~0U, ~0U, ~0U, ~0U}, ~0ULL) ==
        Words{0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd});
  CHECK(philox({0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}, 0x299f31d0a4093822) ==
        Words{0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1});
  CHECK(RandomStream(0).next32() == 0x6627e8d5);
  CHECK(RandomStream(0, {1, 2}).next() != RandomStream(0, {2, 1}).next());
  CHECK(Hasher().text() == "xxh64:ef46db3751d8e999");
}

TEST_CASE("names keep their numbers as the table grows") {
  NameTable table;
  for (std::uint32_t i = 0; i < 5000; ++i) REQUIRE(table.intern(std::to_string(i)) == i);
  CHECK(table.intern("17") == 17);
  CHECK(table.find("4999") == 4999);
  CHECK(table[123] == "123");
  CHECK_FALSE(table.find("5000"));
}

TEST_CASE("JSON keeps order and numbers and names the line of a fault") {
  const Json value = Json::object({{"z", 0.1}, {"a", Json::array({1, "x\"\n", true})}});
  CHECK(value.dump() == R"({"z":0.1,"a":[1,"x\"\n",true]})");
  CHECK(Json::parse(value.dump(2), {"f", 1}) == value);
  CHECK(value["missing"].is_null());
  try {
    Json::parse("{\n\n,}", {"f", 5});
    FAIL("accepted");
  } catch (const InputError& error) {
    CHECK(std::string_view(error.what()).starts_with("f:7: invalid JSON: syntax error"));
  }
  CHECK_THROWS_AS(Json::parse(std::string(100'000, '['), {"f", 1}), InputError);
}

TEST_CASE("parallel loops visit each index once and pass on the first error") {
  std::atomic<std::size_t> sum = 0;
  parallel_chunks(1000, 7, 3, [&](std::size_t begin, std::size_t end, int) {
    for (std::size_t i = begin; i < end; ++i) sum += i;
  });
  CHECK(sum == 499'500);
  const auto fail_from_five = [](std::size_t i, int) {
    if (i >= 5) throw UsageError(std::to_string(i));
  };
  CHECK_THROWS_WITH(parallel_for(100, 3, fail_from_five), "5");
}

TEST_CASE("the tightest limit of a control group and its ancestors counts") {
  const TempDir root;
  root.write("job/cpu.max", "250000 100000\n");
  root.write("job/step/cpu.max", "max 100000\n");
  root.write("job/step/memory.max", "1000000\n");
  root.write("cpu,cpuacct/old/cpu.cfs_quota_us", "50000\n");
  root.write("cpu,cpuacct/old/cpu.cfs_period_us", "100000\n");
  const CgroupLimits limits = read_cgroup_limits("0::/job/step\n", root.path());
  CHECK(limits.processors == 2.5);
  CHECK(limits.memory_bytes == 1e6);
  CHECK(limits.quota_group == root.path("job"));
  root.write("pod.slice:cri-containerd:7/cpu.max", "400000 100000\n");
  CHECK(read_cgroup_limits("0::/pod.slice:cri-containerd:7\n", root.path()).processors == 4);
  CHECK(read_cgroup_limits("3:cpu,cpuacct:/old\n", root.path()).processors == 0.5);
}

}  // namespace
}  // namespace wireloom::testing
