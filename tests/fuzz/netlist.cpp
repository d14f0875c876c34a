// A netlist in either form, with or without a .plc after it, read and scored.

#include <cstdint>

#include "wireloom/cost/legality.h"
#include "wireloom/cost/proxy_cost.h"
#include "wireloom/flow/inputs.h"
#include "wireloom/formats/design_files.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace wireloom;
  try {
    InputFile input = InputFile::from_text("fuzz", {data, data + size});
    flow::recognise(input);
    const formats::NetlistFile file = formats::read_netlist(std::move(input));
    const auto [placement, settings, cut_off] = formats::resolve_layout(
        file, file.attached.value_or(formats::PlcFile{}), {}, Monitor::silent());
    if (settings.grid.cells() + settings.congestion_grid.cells() > 10'000) return 0;  // Only slow.
    if (!std::isfinite(cost::Evaluator(file.netlist).evaluate(placement, settings).proxy()))
      __builtin_trap();
    cost::check_legality(file.netlist, placement, settings);
  } catch (const InputError&) {
    return 0;
  }
  return 0;
}
