// Runs the unchanged DPU program on the host. Each DPU has its own memories, full of junk, its
// tasklets run in shuffled order, and a breach of the hardware's rules is an error.

#include "stand_in.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <numeric>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "wireloom/base/random.h"
#include "wireloom/tabular/upmem/protocol.h"

extern "C" {
#include "defs.h"
#include "dpu.h"
#include "mram.h"
#include "perfcounter.h"

int dpu_main();
extern DpuArguments wireloom_arguments;
extern std::uint64_t wireloom_cycles[kDpuMaxTasklets];
extern char __start_dpu_wram[];  // The linker names the ends of a section so.
extern char __stop_dpu_wram[];
}

namespace {

constexpr char kJunk = '\xC3';
constexpr std::size_t kHeapStart = 8;

struct Dpu {
  std::vector<char> wram;
  std::vector<char> mram;
  void* prepared = nullptr;

  // Null if the access breaks a rule.
  char* in_mram(std::size_t address, std::size_t bytes) {
    if (address % 8 != 0 || bytes % 8 != 0 || bytes == 0 || address < kHeapStart ||
        address + bytes > kDpuMramBytes) {
      return nullptr;
    }
    mram.resize(std::max(mram.size(), address + bytes), kJunk);
    return &mram[address];
  }
};

struct Sdk {
  std::vector<Dpu> dpus;
  bool loaded = false;
  int calls_until_failure = -1;
  Dpu* running = nullptr;
  unsigned tasklet = 0;
  bool faulted = false;
  std::uint64_t cycles = 0;
  wireloom::RandomStream random{1};

  bool fails_now() {
    return std::exchange(calls_until_failure, std::max(calls_until_failure - 1, -1)) == 0;
  }
  std::span<Dpu> members(dpu_set_t set) { return std::span(dpus).subspan(set.first, set.count); }
} sdk;

std::size_t wram_offset(const void* variable) {
  return reinterpret_cast<std::uintptr_t>(variable) -
         reinterpret_cast<std::uintptr_t>(__start_dpu_wram);
}

dpu_error_t locate(Dpu& dpu, std::string_view symbol, std::size_t offset, std::size_t length,
                   const void* buffer, char*& place) {
  if (!sdk.loaded) return DPU_ERR_UNKNOWN_SYMBOL;
  if (symbol == DPU_MRAM_HEAP_POINTER_NAME) {
    place = dpu.in_mram(kHeapStart + offset, length);
    return place != nullptr ? DPU_OK : DPU_ERR_INVALID_MRAM_ACCESS;
  }
  const bool arguments = symbol == "wireloom_arguments";
  if (!arguments && symbol != "wireloom_cycles") return DPU_ERR_UNKNOWN_SYMBOL;
  if ((offset | length | reinterpret_cast<std::uintptr_t>(buffer)) % 4 != 0 ||
      offset + length > (arguments ? sizeof wireloom_arguments : sizeof wireloom_cycles)) {
    return DPU_ERR_INVALID_WRAM_ACCESS;
  }
  place = &dpu.wram[offset +
                    (arguments ? wram_offset(&wireloom_arguments) : wram_offset(wireloom_cycles))];
  return DPU_OK;
}

char* start_dma(const void* mram, const void* wram, unsigned bytes) {
  const std::size_t near = wram_offset(wram);
  const std::size_t size = sdk.running->wram.size();
  char* far = sdk.running->in_mram(reinterpret_cast<std::uintptr_t>(mram), bytes);
  sdk.faulted |= far == nullptr || bytes > kDpuMaxDmaBytes ||
                 reinterpret_cast<std::uintptr_t>(wram) % 8 != 0 || near > size ||
                 near + bytes > size;
  sdk.cycles += bytes;
  return sdk.faulted ? nullptr : far;
}

}  // namespace

void wireloom::testing::fail_sdk_call(int number) { sdk.calls_until_failure = number; }
std::size_t wireloom::testing::allocated_dpus() { return sdk.dpus.size(); }

const char* dpu_error_to_string(dpu_error_t status) {
  constexpr std::array kTexts = {
      "success",          "allocation error",    "invalid set",         "no such file",
      "undefined symbol", "invalid MRAM access", "invalid WRAM access", "transfer already set",
      "DPU is in fault"};
  return kTexts.at(status);
}

dpu_error_t dpu_alloc(std::uint32_t count, const char* /*profile*/, dpu_set_t* set) {
  if (sdk.fails_now() || count == 0 || count > 2560 || !sdk.dpus.empty()) return DPU_ERR_ALLOCATION;
  sdk.dpus.assign(count, {std::vector<char>(wram_offset(__stop_dpu_wram), kJunk), {}});
  *set = {0, count};
  return DPU_OK;
}

dpu_error_t dpu_free(dpu_set_t /*set*/) {
  sdk.dpus.clear();
  sdk.loaded = false;
  return DPU_OK;
}

dpu_error_t dpu_load(dpu_set_t /*set*/, const char* /*path*/, dpu_program_t** /*program*/) {
  if (sdk.fails_now()) return DPU_ERR_ELF_NO_SUCH_FILE;
  sdk.loaded =
      wram_offset(__stop_dpu_wram) + std::size_t{kDpuMaxTasklets} * kDpuStackBytes <= kDpuWramBytes;
  return sdk.loaded ? DPU_OK : DPU_ERR_INVALID_WRAM_ACCESS;
}

dpu_error_t dpu_prepare_xfer(dpu_set_t set, void* buffer) {
  for (Dpu& dpu : sdk.members(set)) {
    if (sdk.fails_now() || std::exchange(dpu.prepared, buffer) != nullptr)
      return DPU_ERR_TRANSFER_ALREADY_SET;
  }
  return DPU_OK;
}

dpu_error_t dpu_push_xfer(dpu_set_t set, dpu_xfer_t direction, const char* symbol,
                          std::uint32_t offset, std::size_t length, dpu_xfer_flags_t /*flags*/) {
  if (sdk.fails_now()) return DPU_ERR_INVALID_DPU_SET;
  for (Dpu& dpu : sdk.members(set)) {
    void* buffer = std::exchange(dpu.prepared, nullptr);
    if (buffer == nullptr) continue;
    char* place = nullptr;
    const dpu_error_t status = locate(dpu, symbol, offset, length, buffer, place);
    if (status != DPU_OK) return status;
    direction == DPU_XFER_TO_DPU ? std::memcpy(place, buffer, length)
                                 : std::memcpy(buffer, place, length);
  }
  return DPU_OK;
}

dpu_error_t dpu_broadcast_to(dpu_set_t set, const char* symbol, std::uint32_t offset,
                             const void* buffer, std::size_t length, dpu_xfer_flags_t flags) {
  const dpu_error_t status = dpu_prepare_xfer(set, const_cast<void*>(buffer));
  return status != DPU_OK ? status
                          : dpu_push_xfer(set, DPU_XFER_TO_DPU, symbol, offset, length, flags);
}

dpu_error_t dpu_launch(dpu_set_t set, dpu_launch_policy_t /*policy*/) {
  sdk.faulted = sdk.fails_now() || !sdk.loaded;
  std::array<unsigned, kDpuMaxTasklets> order{};
  std::iota(order.begin(), order.end(), 0);
  for (Dpu& dpu : sdk.members(set)) {
    sdk.running = &dpu;
    std::memcpy(__start_dpu_wram, dpu.wram.data(), dpu.wram.size());
    sdk.random.shuffle(order);
    for (const unsigned tasklet : order) {
      if (sdk.faulted) return DPU_ERR_DPU_FAULT;
      sdk.tasklet = tasklet;
      dpu_main();
    }
    std::memcpy(dpu.wram.data(), __start_dpu_wram, dpu.wram.size());
  }
  return sdk.faulted ? DPU_ERR_DPU_FAULT : DPU_OK;
}

unsigned me() { return sdk.tasklet; }
perfcounter_t perfcounter_config(perfcounter_config_t /*config*/, bool /*reset*/) {
  return sdk.cycles;
}
perfcounter_t perfcounter_get() { return sdk.cycles; }

void mram_read(const void* from, void* to, unsigned bytes) {
  if (const char* far = start_dma(from, to, bytes)) std::memcpy(to, far, bytes);
}

void mram_write(const void* from, void* to, unsigned bytes) {
  if (char* far = start_dma(to, from, bytes)) std::memcpy(far, from, bytes);
}
