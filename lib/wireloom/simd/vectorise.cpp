#include "wireloom/simd/vectorise.h"

#include <cstdlib>
#include <string_view>

namespace wireloom::simd {

const hwy::ChosenTarget& chosen_target() {
  const char* variable = std::getenv("WIRELOOM_SIMD");
  const std::string_view limit = variable == nullptr ? "" : variable;
  // Better targets have lower bits.
  const std::int64_t best = limit == "none" ? HWY_STATIC_TARGET : limit == "avx2" ? HWY_AVX2 : 1;
  static hwy::ChosenTarget target;
  target.Update(hwy::SupportedTargets() & ~(best - 1));
  return target;
}

}  // namespace wireloom::simd
