#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "device/kernels.h"
#include "support/devices.h"
#include "wireloom/base/error.h"
#include "wireloom/device/buffer.h"
#include "wireloom/device/launch.h"

namespace wireloom::testing {
namespace {

using device::Buffer;

// When each index had its turn.
std::vector<std::uint32_t> tally(device::Device& where, std::size_t count, std::size_t room) {
  Buffer<std::int64_t> counts(where, 10, "counts");
  Buffer<std::uint32_t> next_turn(where, 1, "a counter");
  Buffer<std::uint32_t> turn_of(where, room, "turns");
  counts.clear();
  next_turn.clear();
  device::for_each(where, count, Tally{counts, next_turn, turn_of});
  CHECK(counts.read(0) == -static_cast<std::int64_t>((count + 9) / 10));
  return turn_of.download();
}

TEST_CASE("each index runs once on the device") {
  const auto where = test_device();
  for (const std::size_t count : {0, 1, 2, 6, 256, 257, 30030}) {
    std::vector<std::uint32_t> turns = tally(*where, count, count);
    std::sort(turns.begin(), turns.end());
    std::vector<std::uint32_t> expected(count);
    std::iota(expected.begin(), expected.end(), 0);
    CHECK(turns == expected);
  }
}

TEST_CASE("a block's phases see each other's writes on the device") {
  const auto where = test_device();
  for (const int width : {1, 7, 9, 64, 100}) {
    std::vector<int> values(3 * width);
    std::iota(values.begin(), values.end(), 1);
    Buffer<int> rows(*where, values, "rows");
    Buffer<int> sums(*where, 3, "sums");
    device::for_each_block(*where, {3, width, 2 * device::Block::shared_bytes<int>(width)},
                           ReverseRows{rows, sums});
    for (int row = 0; row < 3; ++row) {
      const auto first = values.begin() + row * width;
      std::reverse(first, first + width);
      CHECK(sums.read(row) == std::accumulate(first, first + width, 0));
    }
    CHECK(rows.download() == values);
  }
}

TEST_CASE("running out of memory on the device names the cause and harms nothing") {
  const auto where = test_device();
  CHECK_THROWS_WITH_AS(Buffer<char>(*where, 2 * where->free_bytes(), "the synapses"),
                       doctest::Contains(" MB for the synapses"), SystemError);
  CHECK(tally(*where, 5, 5).size() == 5);
}

TEST_CASE("the emulated grid changes its order at each launch") {
  device::EmulatedDevice grid(1 << 20);
  const std::vector<std::uint32_t> first = tally(grid, 1000, 1000);
  CHECK_FALSE(std::is_sorted(first.begin(), first.end()));
  CHECK(tally(grid, 1000, 1000) != first);
  CHECK(grid.free_bytes() == 1 << 20);
}

TEST_CASE("the emulated grid refuses what a GPU would get wrong") {
  device::EmulatedDevice grid(1 << 20);
  CHECK_THROWS_WITH(tally(grid, 5, 4), "an access up to 5 in device memory of 4");

  Buffer<float> fresh(grid, 4, "values");
  CHECK(std::isnan(fresh.read(0)));
  CHECK_THROWS_WITH(fresh.span()[0] = 1, "host code looked into device memory");
  std::vector<float> host(5);
  CHECK_THROWS_AS(fresh.upload(host), std::logic_error);
  CHECK_THROWS_WITH(fresh.copy_from({host.data(), 4}), "a copy reaches outside device memory");

  Buffer<int> rows(grid, 256, "rows");
  const ReverseRows body{rows, rows};
  CHECK_THROWS_AS(device::for_each_block(grid, {1, 8, 32}, body), std::logic_error);
  CHECK_THROWS_AS(device::for_each_block(grid, {1, 256, 4096}, body), std::logic_error);
  CHECK_THROWS_AS(device::for_each_block(grid, {1, 8, 50000}, body), std::logic_error);
}

TEST_CASE("the launcher's local rank is read, mpirun's before Slurm's") {
  setenv("SLURM_LOCALID", "2", 1);
  CHECK(device::local_rank() == 2);
  setenv("OMPI_COMM_WORLD_LOCAL_RANK", "3", 1);
  CHECK(device::local_rank() == 3);
  unsetenv("SLURM_LOCALID");
  unsetenv("OMPI_COMM_WORLD_LOCAL_RANK");
}

}  // namespace
}  // namespace wireloom::testing
