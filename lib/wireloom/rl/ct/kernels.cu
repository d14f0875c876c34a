#include "wireloom/device/launch.cuh"
#include "wireloom/rl/ct/kernels.h"

WIRELOOM_CUDA_BLOCK_KERNEL(wireloom::rl::ct::on_device::Pass<false>);
WIRELOOM_CUDA_BLOCK_KERNEL(wireloom::rl::ct::on_device::Pass<true>);
WIRELOOM_CUDA_KERNEL(wireloom::rl::ct::on_device::AddGradients);
