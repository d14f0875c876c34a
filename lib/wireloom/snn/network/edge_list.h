#pragma once

#include <optional>
#include <span>

#include "wireloom/base/input_file.h"
#include "wireloom/snn/network/network.h"

namespace wireloom::snn {

/// What the network asks of an edge list.
struct EdgeRules {
  const Network& network;
  std::span<const int> receptors;  ///< Of each population's model.
  /// For a list without that column.
  std::optional<double> weight = {};
  std::optional<double> delay_ms = {};
  std::uint8_t receptor = kReceptorBySign;
  std::optional<Stdp> stdp = {};
};

/// Reads a table, or an npz archive of its columns.
EdgeList read_edge_list(InputFile file, const EdgeRules& rules,
                        Monitor& monitor = Monitor::silent());

}  // namespace wireloom::snn
