#pragma once

#include "wireloom/base/output_file.h"
#include "wireloom/view/scene.h"

namespace wireloom::view {

/// Draws a placement with its costs and a legend. Macros and ports show their names on hover.
void write_svg(OutputFile& out, const Scene& scene, Heat shown);

}  // namespace wireloom::view
