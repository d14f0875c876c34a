#pragma once

#include <span>

#include "wireloom/chip/liberty.h"
#include "wireloom/flow/chip_names.h"

namespace wireloom::flow {

/// The design as a flow will place it. Synthesis builds its trees of buffers without knowing where
/// anything lies, so flows remove them first, and they give each load of a tie cell a tie of its
/// own. Here the loose buffers are removed from `poses` and their nets joined, and the ties' nets
/// and the `dropped` ones are empty. Instances and nets keep their numbers. Without Liberty, a
/// buffer is a cell with one input and one output that has "buf" in its master's name.
Chip without_buffers(const Chip& chip, const chip::Liberty& liberty,
                     std::span<const std::uint8_t> dropped, Poses poses);

}  // namespace wireloom::flow
