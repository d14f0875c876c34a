// Neuron models are plain loops over scalar functions, which the GPU shares. The compiler turns
// them into vectors, once for each of Highway's targets, and Highway picks the processor's best.
// It includes this file again for each target, so a source that has Highway kernels of its own
// cannot use it.

#ifndef WIRELOOM_SIMD_VECTORISE_H
#define WIRELOOM_SIMD_VECTORISE_H
// These would only take longer to compile.
#define HWY_DISABLED_TARGETS (HWY_AVX3_DL | HWY_SSE4 | HWY_SSSE3)
#define HWY_TARGET_INCLUDE "wireloom/simd/target_loop-inl.h"
#include <hwy/foreach_target.h>  // Must come first.

#include "wireloom/simd/target_loop-inl.h"

/// Before a loop: no iteration reads what another writes.
#ifdef __clang__
#define WIRELOOM_INDEPENDENT_ITERATIONS
#else
#define WIRELOOM_INDEPENDENT_ITERATIONS _Pragma("GCC ivdep")
#endif

namespace wireloom::simd {

/// Highway's choice among the processor's targets, but none wider than $WIRELOOM_SIMD (avx2 or
/// none).
const hwy::ChosenTarget& chosen_target();

/// Calls `loop`, compiled with all that it calls for the widest vectors at hand. Let it capture by
/// value. The result has the same bits on each instruction set.
template <typename Loop>
HWY_INLINE auto vectorised(const Loop& loop) {
  constexpr auto kFallback = &HWY_STATIC_DISPATCH(run_loop<Loop>);
  // Laid out as by HWY_EXPORT, which in Highway 1.0 takes no template.
  static constexpr decltype(kFallback) kByTarget[] = {
      kFallback, HWY_CHOOSE_TARGET_LIST(run_loop<Loop>), kFallback};
  static const auto kChosen = kByTarget[chosen_target().GetIndex()];
  return kChosen(loop);
}

}  // namespace wireloom::simd

#endif
