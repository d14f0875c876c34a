#pragma once

#include <string>

#include "wireloom/base/monitor.h"
#include "wireloom/base/npz.h"
#include "wireloom/snn/engine/blueprint.h"

namespace wireloom::snn::dtb {

struct ExportOptions {
  Recording record;
  int blocks = 1;                  ///< Of equal size.
  NpyType weight_type = {'f', 4};  ///< A float, or uint8 for weights from 0 to 1.
  bool compress = false;
  int threads = 1;
};

/// Writes block_0.npz and so on into `directory`, which is made if need be. A population's id is
/// its place in the network, or the id that its tables gave it.
///
/// Throws a UsageError for what tables cannot hold (other models, inputs, delays, plasticity), and
/// warns of what they leave to the run (the step, sub-steps and currents).
void export_tables(const Blueprint& blueprint, const std::string& directory,
                   const ExportOptions& options, Monitor& monitor = Monitor::silent());

}  // namespace wireloom::snn::dtb
