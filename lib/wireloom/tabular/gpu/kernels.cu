#include "wireloom/device/launch.cuh"
#include "wireloom/tabular/gpu/kernels.h"

namespace tabular = wireloom::tabular;
namespace gpu = wireloom::tabular::gpu;

WIRELOOM_CUDA_BLOCK_KERNEL(gpu::RunCores<tabular::Fp32, gpu::ShortStep>);
WIRELOOM_CUDA_BLOCK_KERNEL(gpu::RunCores<tabular::Int32, gpu::ShortStep>);
WIRELOOM_CUDA_BLOCK_KERNEL(gpu::RunCores<tabular::Fp32, tabular::Step>);
WIRELOOM_CUDA_BLOCK_KERNEL(gpu::RunCores<tabular::Int32, tabular::Step>);
WIRELOOM_CUDA_BLOCK_KERNEL(gpu::MergeTables<tabular::Fp32>);
WIRELOOM_CUDA_BLOCK_KERNEL(gpu::MergeTables<tabular::Int32>);
