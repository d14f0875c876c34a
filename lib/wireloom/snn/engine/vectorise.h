#pragma once

// Neuron models are plain loops over scalar functions, which the GPU shares. The compiler turns
// them into vectors, once for each instruction set, and the processor's best is picked at run time.

/// Before a loop: no iteration reads what another writes.
#ifdef __clang__
#define WIRELOOM_INDEPENDENT_ITERATIONS
#else
#define WIRELOOM_INDEPENDENT_ITERATIONS _Pragma("GCC ivdep")
#endif

namespace wireloom::snn {

#if defined(__x86_64__) && defined(__GNUC__)

enum class InstructionSet { kBaseline, kAvx2, kAvx512 };

/// The processor's, but no more than $WIRELOOM_SIMD (avx2 or none).
InstructionSet best_instruction_set();

// A copy of `loop` is one that no store can reach, so what it captured stays in registers.
template <typename Loop>
[[gnu::target("avx512f,avx512vl,avx512bw,avx512dq,bmi2"), gnu::flatten]] auto with_avx512(
    const Loop& loop) {
  return Loop(loop)();
}

template <typename Loop>
[[gnu::target("avx2"), gnu::flatten]] auto with_avx2(const Loop& loop) {
  return Loop(loop)();
}

template <typename Loop>
[[gnu::noinline, gnu::flatten]] auto with_baseline(const Loop& loop) {
  return Loop(loop)();
}

/// Calls `loop`, compiled with all that it calls for the widest vectors at hand. Let it capture by
/// value. The result has the same bits on each instruction set.
template <typename Loop>
[[gnu::always_inline]] inline auto vectorised(const Loop& loop) {
  static const InstructionSet best = best_instruction_set();
  if (best == InstructionSet::kAvx512) return with_avx512(loop);
  return best == InstructionSet::kAvx2 ? with_avx2(loop) : with_baseline(loop);
}

#else

template <typename Loop>
auto vectorised(Loop loop) {
  return loop();
}

#endif

}  // namespace wireloom::snn
