#include "wireloom/device/launch.cuh"
#include "wireloom/rl/small/kernels.h"

WIRELOOM_CUDA_BLOCK_KERNEL(wireloom::rl::DifferentiateSamples);
WIRELOOM_CUDA_KERNEL(wireloom::rl::SumShards);
