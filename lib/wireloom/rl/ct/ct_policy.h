#pragma once

#include "wireloom/rl/policy.h"

namespace wireloom::rl {

/// Circuit Training's network in its environment: an action is a cell of the padded image, and the
/// only reward comes when the clusters have been placed after the last macro.
std::unique_ptr<Policy> make_ct_policy(const Rules& rules, std::span<const Task> tasks,
                                       device::Device* device);

}  // namespace wireloom::rl
