// A gin file, and an order of the toy design's macros.

#include <cstdint>

#include "support/rl_toy.h"
#include "wireloom/rl/gin.h"
#include "wireloom/rl/task.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace wireloom;
  static const Design toy = testing::rl_toy();
  rl::TrainSettings settings;
  rl::Limits limits;
  for (const bool gin : {true, false}) {
    try {
      InputFile file = InputFile::from_text("fuzz", {data, data + size});
      if (gin) {
        std::vector<rl::NamedValue> values = rl::read_gin_file(std::move(file));
        rl::take_macro_bindings(values);
        rl::assign(rl::settings_of(settings, limits), values);
      } else if (rl::read_node_order(std::move(file), toy).size() != 4) {
        __builtin_trap();
      }
    } catch (const InputError&) {
      continue;
    }
  }
  return 0;
}
