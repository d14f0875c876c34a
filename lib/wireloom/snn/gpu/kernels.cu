#include "wireloom/device/launch.cuh"
#include "wireloom/snn/gpu/delivery_kernel.h"
#include "wireloom/snn/gpu/neuron_kernels.h"
#include "wireloom/snn/models/point_models.h"

namespace snn = wireloom::snn;

WIRELOOM_CUDA_KERNEL(snn::gpu::Deliver);
WIRELOOM_CUDA_KERNEL(snn::gpu::DropSums);
WIRELOOM_CUDA_KERNEL(snn::gpu::StepSources);

#define FORM(name, Real, variant)                                                              \
  WIRELOOM_CUDA_KERNEL(snn::gpu::StepPoints<Real, snn::name::Model::Dynamics<Real, variant>>); \
  WIRELOOM_CUDA_KERNEL(snn::gpu::SamplePoints<Real, snn::name::Model::Dynamics<Real, variant>>);
#define MODEL(name)        \
  FORM(name, float, false) \
  FORM(name, float, true) FORM(name, double, false) FORM(name, double, true)
WIRELOOM_FOR_EACH_POINT_MODEL(MODEL)
