#pragma once

#include <vector>

#include "wireloom/snn/gpu/family.h"

namespace wireloom::snn::dtb {

/// The model on a device, in each precision. It keeps the groups' totals and traces up to date
/// after each iteration, and gives the same bits as the processor.
std::vector<gpu::FamilyType> family_types();

}  // namespace wireloom::snn::dtb
