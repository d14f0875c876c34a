#pragma once
#include "wireloom/route/parasitics.h"
#include "wireloom/timing/cell_arcs.h"
namespace wireloom::timing {
struct BufferModel {
  BufferModel(const Binding&, CellArcs&, const Models&, route::WireRc, Monitor&) {}
};
}  // namespace wireloom::timing
