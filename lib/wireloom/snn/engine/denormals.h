#pragma once

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

namespace wireloom::snn {

/// Currents that decay reach the denormal numbers, on which arithmetic can be very slow. While
/// one of these lives, they count as 0 on its thread.
class FlushDenormals {
#ifdef __x86_64__
 public:
  FlushDenormals() { _mm_setcsr(saved_ | 0x8040U); }
  ~FlushDenormals() { _mm_setcsr(saved_); }

 private:
  unsigned saved_ = _mm_getcsr();
#endif
};

}  // namespace wireloom::snn
