#pragma once

#include "wireloom/chip/chip.h"
#include "wireloom/view/scene.h"

namespace wireloom::view {

/// A real design with its rules, violations and hierarchy. The nodes are its instances and then its
/// ports, and the nets keep their numbers.
Scene make_scene(std::string title, const chip::Chip& chip, const chip::Poses& poses);

}  // namespace wireloom::view
