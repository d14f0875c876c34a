// Included by vectorise.h, once for each target.

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace wireloom::simd::HWY_NAMESPACE {

// A copy of `loop` is one that no store can reach, so what it captured stays in registers.
template <typename Loop>
HWY_FLATTEN auto run_loop(const Loop& loop) {
  return Loop(loop)();
}

}  // namespace wireloom::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
