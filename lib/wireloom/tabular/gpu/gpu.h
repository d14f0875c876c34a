#pragma once

#include <memory>

#include "wireloom/device/device.h"
#include "wireloom/tabular/backend.h"

namespace wireloom::tabular {

/// Keeps rows and tables on `device`, which it borrows, and merges there too.
std::unique_ptr<Backend> make_gpu_backend(const Problem& problem, device::Device& device);

}  // namespace wireloom::tabular
