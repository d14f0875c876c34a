#pragma once

#include "wireloom/cli/command.h"
#include "wireloom/device/device.h"

namespace wireloom::tools {

inline void add_device_flag(cli::Command& command, device::Kind& kind) {
  command.choice<device::Kind>("--device", kind,
                               {{"cpu", device::Kind::kCpu},
                                {"cuda", device::Kind::kCuda},
                                {"emulated", device::Kind::kEmulated}},
                               "where the hot loops run; emulated runs the GPU's code on the host");
}

}  // namespace wireloom::tools
