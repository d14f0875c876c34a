#include "wireloom/base/error.h"
#include "wireloom/tabular/upmem/machine.h"

#ifndef WIRELOOM_DPU_PROGRAM

std::unique_ptr<wireloom::tabular::upmem::Machine> wireloom::tabular::upmem::open_hardware(
    std::uint32_t /*dpus*/) {
  throw SystemError(
      "this build has no UPMEM SDK; install it and build again, or use --backend upmem-model");
}

#else

#include <fmt/format.h>

#include <cstdlib>

extern "C" {
#include <dpu.h>
}

namespace wireloom::tabular::upmem {
namespace {

void check(dpu_error_t status, std::string_view action) {
  if (status == DPU_OK) return;
  throw SystemError(fmt::format("UPMEM: cannot {}: {}", action, dpu_error_to_string(status)));
}

class Hardware final : public Machine {
 public:
  // UPMEM's profile string can name its simulator.
  explicit Hardware(std::uint32_t dpus) : dpus_(dpus) {
    check(dpu_alloc(dpus, std::getenv("WIRELOOM_DPU_PROFILE"), &set_),
          fmt::format("allocate {} DPUs", dpus));
  }
  Hardware(const Hardware&) = delete;
  Hardware& operator=(const Hardware&) = delete;
  ~Hardware() override { dpu_free(set_); }

  void load() {
    const char* named = std::getenv("WIRELOOM_DPU_PROGRAM");
    const char* path = named != nullptr ? named : WIRELOOM_DPU_PROGRAM;
    check(dpu_load(set_, path, nullptr), fmt::format("load {}", path));
  }

  void broadcast(std::uint32_t offset, std::span<const std::byte> bytes) override {
    check(dpu_broadcast_to(set_, DPU_MRAM_HEAP_POINTER_NAME, offset, bytes.data(), bytes.size(),
                           DPU_XFER_DEFAULT),
          "send the table");
  }

  void push(std::uint32_t offset, std::span<std::byte> image) override {
    transfer(DPU_XFER_TO_DPU, DPU_MRAM_HEAP_POINTER_NAME, offset, image);
  }

  void pull(std::uint32_t offset, std::span<std::byte> image) override {
    transfer(DPU_XFER_FROM_DPU, DPU_MRAM_HEAP_POINTER_NAME, offset, image);
  }

  void launch(const DpuArguments& arguments) override {
    check(dpu_broadcast_to(set_, "wireloom_arguments", 0, &arguments, sizeof arguments,
                           DPU_XFER_DEFAULT),
          "send the arguments");
    check(dpu_launch(set_, DPU_SYNCHRONOUS), "run the kernel");
    std::vector<std::uint64_t> cycles(std::size_t{dpus_} * kDpuMaxTasklets);
    transfer(DPU_XFER_FROM_DPU, "wireloom_cycles", 0, std::as_writable_bytes(std::span(cycles)));
    cycles_ += std::ranges::max(cycles);
  }

  [[nodiscard]] std::uint64_t cycles() const override { return cycles_; }

 private:
  void transfer(dpu_xfer_t direction, const char* symbol, std::uint32_t offset,
                std::span<std::byte> image) {
    const std::size_t bytes = image.size() / dpus_;
    struct dpu_set_t dpu {};
    std::uint32_t index = 0;
    DPU_FOREACH(set_, dpu, index) {
      check(dpu_prepare_xfer(dpu, image.data() + index * bytes), "prepare a transfer");
    }
    check(dpu_push_xfer(set_, direction, symbol, offset, bytes, DPU_XFER_DEFAULT), "transfer data");
  }

  std::uint32_t dpus_;
  struct dpu_set_t set_ {};
  std::uint64_t cycles_ = 0;
};

}  // namespace

std::unique_ptr<Machine> open_hardware(std::uint32_t dpus) {
  auto hardware = std::make_unique<Hardware>(dpus);
  hardware->load();
  return hardware;
}

}  // namespace wireloom::tabular::upmem

#endif
