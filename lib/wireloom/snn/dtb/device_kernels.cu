#include "wireloom/device/launch.cuh"
#include "wireloom/snn/dtb/device_kernels.h"

WIRELOOM_CUDA_KERNEL(wireloom::snn::dtb::StepNeurons<float>);
WIRELOOM_CUDA_KERNEL(wireloom::snn::dtb::StepNeurons<double>);
WIRELOOM_CUDA_KERNEL(wireloom::snn::dtb::AbsorbWeights<float>);
WIRELOOM_CUDA_KERNEL(wireloom::snn::dtb::AbsorbWeights<double>);
WIRELOOM_CUDA_KERNEL(wireloom::snn::dtb::SumTiles<float>);
WIRELOOM_CUDA_KERNEL(wireloom::snn::dtb::SumTiles<double>);
WIRELOOM_CUDA_KERNEL(wireloom::snn::dtb::SampleVoltages<float>);
WIRELOOM_CUDA_KERNEL(wireloom::snn::dtb::SampleVoltages<double>);
