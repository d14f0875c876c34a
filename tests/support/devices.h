#pragma once

#include <cstdlib>
#include <memory>
#include <string>

#include "wireloom/device/device.h"

namespace wireloom::testing {

/// Parity tests have "on the device" in their names. They run on the emulated grid, and on the GPU
/// when WIRELOOM_TEST_DEVICE is cuda.
inline std::string test_device_name() {
  const char* name = std::getenv("WIRELOOM_TEST_DEVICE");
  return name != nullptr && std::string(name) == "cuda" ? "cuda" : "emulated";
}

inline device::Kind test_device_kind() {
  return test_device_name() == "cuda" ? device::Kind::kCuda : device::Kind::kEmulated;
}

inline std::unique_ptr<device::Device> test_device() { return device::open(test_device_kind()); }

}  // namespace wireloom::testing
