#include "wireloom/snn/engine/vectorise.h"

#include <cstdlib>
#include <string_view>

namespace wireloom::snn {

#if defined(__x86_64__) && defined(__GNUC__)

InstructionSet best_instruction_set() {
  const char* variable = std::getenv("WIRELOOM_SIMD");
  const std::string_view limit = variable == nullptr ? "" : variable;
  if (limit == "none" || !__builtin_cpu_supports("avx2")) return InstructionSet::kBaseline;
  const bool avx512 = __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw") &&
                      __builtin_cpu_supports("avx512dq");
  return avx512 && limit != "avx2" ? InstructionSet::kAvx512 : InstructionSet::kAvx2;
}

#endif

}  // namespace wireloom::snn
