#pragma once

#include "wireloom/device/device.h"
#include "wireloom/snn/engine/backend.h"

namespace wireloom::snn::gpu {

/// For EngineOptions::backend: neurons, inputs, delivery and sampling on `device`, which must
/// outlive the simulation. The spikes are those of the processor.
BackendMaker backend_maker(device::Device& device);

/// Throws a UsageError that names what a device cannot do. The back end calls it too, but only
/// once the network is built.
void check_supported(const Blueprint& blueprint);

}  // namespace wireloom::snn::gpu
