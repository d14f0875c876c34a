#include <string>

#include "wireloom/base/error.h"
#include "wireloom/device/launch.cuh"

namespace wireloom::device {
namespace {

using detail::check;

__global__ void do_nothing() {}

class CudaDevice final : public Device {
 public:
  explicit CudaDevice(int index) : index_(index) {
    check(cudaSetDevice(index_), "choosing the GPU");
    cudaDeviceProp properties{};
    check(cudaGetDeviceProperties(&properties, index_), "asking for the GPU's properties");
    name_ = properties.name;
    cudaFuncAttributes attributes{};
    const cudaError_t status = cudaFuncGetAttributes(&attributes, do_nothing);
    if (status != cudaSuccess) {
      throw SystemError("no usable GPU: " + name_ + ": " + cudaGetErrorString(status) +
                        "; build with -DCMAKE_CUDA_ARCHITECTURES=" +
                        std::to_string(10 * properties.major + properties.minor));
    }
    check(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking), "making a stream");
  }

  ~CudaDevice() override { keep(cudaStreamDestroy(stream_)); }

  Kind kind() const override { return Kind::kCuda; }
  std::string name() const override { return name_; }

  std::size_t free_bytes() const override {
    enter();
    std::size_t free = 0;
    std::size_t total = 0;
    check(cudaMemGetInfo(&free, &total), "asking for the free memory");
    return free;
  }

  void* allocate(std::size_t bytes, const char* what) override {
    enter();
    void* memory = nullptr;
    const cudaError_t status = cudaMalloc(&memory, bytes);
    if (status == cudaErrorMemoryAllocation) {
      static_cast<void>(cudaGetLastError());  // Else the next launch would report it again.
      detail::throw_out_of_memory(*this, bytes, what);
    }
    check(status, "allocating memory");
    return memory;
  }

  // Queued work may still use the memory, and cudaFree does not promise to wait for it.
  void release(void* memory, std::size_t /*bytes*/) noexcept override {
    keep(cudaSetDevice(index_));
    keep(cudaStreamSynchronize(stream_));
    keep(cudaFree(memory));
  }

  // Callers upload temporaries, and an asynchronous copy may read its source at any later time.
  void upload(void* to, const void* from, std::size_t bytes) override {
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyHostToDevice, enter()), "copying to the GPU");
    wait();
  }

  void download(void* to, const void* from, std::size_t bytes) override {
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToHost, enter()), "copying to the host");
    wait();
  }

  void copy(void* to, const void* from, std::size_t bytes) override {
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice, enter()), "copying");
  }

  void clear(void* memory, std::size_t bytes) override {
    check(cudaMemsetAsync(memory, 0, bytes, enter()), "clearing memory");
  }

  void wait() override { check(cudaStreamSynchronize(enter()), "running a kernel"); }

  cudaStream_t enter() const {
    check(kept_, "finishing earlier work");
    check(cudaSetDevice(index_), "choosing the GPU");
    return stream_;
  }

 private:
  // Destructors cannot throw, so their failure waits for the next call.
  void keep(cudaError_t status) noexcept {
    if (kept_ == cudaSuccess) kept_ = status;
  }

  int index_;
  std::string name_;
  cudaStream_t stream_ = nullptr;
  cudaError_t kept_ = cudaSuccess;
};

}  // namespace

void detail::check(cudaError_t status, const char* action) {
  if (status == cudaSuccess) return;
  throw SystemError(std::string("the GPU failed while ") + action + ": " +
                    cudaGetErrorString(status));
}

cudaStream_t detail::enter(Device& device) { return static_cast<CudaDevice&>(device).enter(); }

std::unique_ptr<Device> detail::open_cuda(int rank) {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaErrorInsufficientDriver) {
    throw SystemError("no usable GPU: there is no NVIDIA driver, or it is older than CUDA " +
                      std::to_string(CUDART_VERSION / 1000) + "; use --device cpu");
  }
  if (status != cudaSuccess || count == 0) {
    throw SystemError(std::string("no usable GPU: ") +
                      cudaGetErrorString(status == cudaSuccess ? cudaErrorNoDevice : status));
  }
  return std::make_unique<CudaDevice>(rank % count);
}

}  // namespace wireloom::device
