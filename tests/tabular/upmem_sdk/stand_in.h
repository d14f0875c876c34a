#pragma once

#include <cstddef>

namespace wireloom::testing {

/// The stand-in's call of this number from now, counted from 0, fails; a negative one never comes.
void fail_sdk_call(int number);

std::size_t allocated_dpus();

}  // namespace wireloom::testing
