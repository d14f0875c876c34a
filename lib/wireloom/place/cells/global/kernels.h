#pragma once

#include <cstdint>
#include <span>

#include "wireloom/place/cells/global/arithmetic.h"
#include "wireloom/place/cells/global/smooth_wirelength.h"

// The vectorised loops of the global placer. Their results do not depend on the instruction set.

namespace wireloom::place {

/// Fills `gradient` for the slots of the batches from `begin` to `end`, and returns their nets'
/// true weighted length.
double net_gradients(const NetBatches& batches, std::size_t begin, std::size_t end,
                     std::span<const Vec2> position, float gamma, std::span<Vec2> gradient);

/// Adds each charge, times `scale` and rounded, to the bins that it covers. A box that passes an
/// edge is shifted inside.
void spread_charges(const BinLayout& layout, std::span<const Charge> charges, const Vec2* position,
                    float scale, std::int32_t* map);

/// The sum over each charge of the field that it lies in.
void collect_forces(const BinLayout& layout, std::span<const Charge> charges, const Vec2* position,
                    const Vec2* field, Vec2* force);

}  // namespace wireloom::place
