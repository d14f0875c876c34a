#pragma once

#include <optional>
#include <vector>

#include "wireloom/place/cells/global_placer.h"
#include "wireloom/place/macros/chip/clusters.h"
#include "wireloom/place/macros/chip/macro_legaliser.h"

namespace wireloom::place {

/// Places for the macros, with the ports and clusters that go with them.
struct MacroCandidate {
  MacroPoses macros;
  std::vector<chip::PortPose> ports =
      {};                              ///< Those of the ClusteredChip; empty until they are placed.
  Placement placement = {};            ///< Over its nodes.
  std::size_t least_array = SIZE_MAX;  ///< So many like macros, or more, lie in slots of a grid.
  Xy seam = {};                        ///< Of those grids.
  double cost = INFINITY;

  /// Between ranks.
  template <typename Channel>
  void transfer(Channel& channel) {
    std::size_t port_count = ports.size();
    channel(port_count);
    ports.resize(port_count);
    for (chip::PortPose& port : ports) {
      channel(port.status);
      channel(port.centre);
      channel(port.shapes);
    }
    channel(macros);
    channel(placement.centre_um);
    channel(placement.orientation);
    channel(placement.fixed);
    channel(least_array);
    channel(seam);
    channel(cost);
  }
};

/// Places clusters, alone or together with the macros. Threads may share it. Borrows its arguments.
class CoarsePlacer {
 public:
  CoarsePlacer(const Chip& chip, const Poses& poses, const ClusteredChip& clustered,
               const MacroLegaliser& legaliser, double density);

  [[nodiscard]] const Chip& chip() const { return chip_; }
  [[nodiscard]] const ClusteredChip& clustered() const { return clustered_; }
  [[nodiscard]] const MacroLegaliser& legaliser() const { return legaliser_; }

  /// Spreads the clusters from the centre around the candidate's macros, as a flow will its cells,
  /// places the ports, and gives it the weighted wirelength as its cost.
  void evaluate(MacroCandidate& candidate, std::uint64_t seed) const;

  /// Spreads the clusters together with the macros that are marked in `moves`, which may then
  /// overlap a little. The density of `options` is a factor on the flow's.
  void relax(MacroCandidate& candidate, std::span<const std::uint8_t> moves,
             GlobalOptions options) const;

  /// Copies the candidate's macros into its placement.
  void sync(MacroCandidate& candidate) const;

  /// With each cell where its cluster puts it.
  [[nodiscard]] Poses poses_of(const MacroCandidate& candidate) const;

 private:
  [[nodiscard]] CellProblem problem_of(const MacroCandidate& candidate,
                                       std::span<const std::uint8_t> moving_macros) const;
  void place_ports(MacroCandidate& candidate) const;

  const Chip& chip_;
  const Poses& poses_;
  const ClusteredChip& clustered_;
  const MacroLegaliser& legaliser_;
  double density_;
  std::vector<Rect> closed_;  // To cells, wherever the macros go.
  std::vector<Blockage> obstacles_;
};

}  // namespace wireloom::place
