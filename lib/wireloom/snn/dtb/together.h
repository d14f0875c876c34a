#pragma once

#include <functional>

#include "wireloom/comm/communicator.h"

namespace wireloom::snn::dtb {

/// Every rank runs `work`. If it throws on any, all throw the error of the lowest such rank: a
/// SystemError if the surroundings failed, else a UsageError. `work` must not wait for other ranks
/// after it may have thrown.
void together(comm::Communicator& world, const std::function<void()>& work);

}  // namespace wireloom::snn::dtb
