#include "wireloom/device/launch.cuh"
#include "wireloom/place/macros/gpu/rounds.h"

WIRELOOM_CUDA_BLOCK_KERNEL(wireloom::place::on_device::AnnealRounds);
