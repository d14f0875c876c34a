#pragma once

#include <span>

#include "wireloom/base/output_file.h"
#include "wireloom/view/curve.h"
#include "wireloom/view/scene.h"

namespace wireloom::view {

/// One HTML page that needs no other file, for exploring `scenes` side by side. They are one or
/// more placements of the same netlist. `shown` is the layer that shows at first.
void write_html(OutputFile& out, std::span<const Scene> scenes, std::span<const Curve> curves,
                Heat shown);

}  // namespace wireloom::view
