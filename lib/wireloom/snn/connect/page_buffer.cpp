#include "wireloom/snn/connect/page_buffer.h"

#include <sys/mman.h>

#include <cstring>
#include <new>

namespace wireloom::snn {
namespace {

constexpr std::size_t kLeastMapped = 1 << 20;
constexpr std::align_val_t kCacheLine{64};

}  // namespace

PageBuffer::PageBuffer(std::size_t bytes) {
  void* memory = nullptr;
  if (bytes < kLeastMapped) {
    memory = std::memset(::operator new(bytes, kCacheLine), 0, bytes);
  } else {
    memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) throw std::bad_alloc();
    madvise(memory, bytes, MADV_HUGEPAGE);
  }
  bytes_ = {memory, Release{bytes}};
}

void PageBuffer::Release::operator()(void* bytes) const {
  if (size < kLeastMapped) {
    ::operator delete(bytes, kCacheLine);
  } else {
    munmap(bytes, size);
  }
}

}  // namespace wireloom::snn
