#include "device/kernels.h"
#include "wireloom/device/launch.cuh"

WIRELOOM_CUDA_KERNEL(wireloom::testing::Tally);
WIRELOOM_CUDA_BLOCK_KERNEL(wireloom::testing::ReverseRows);
