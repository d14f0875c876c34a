#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "wireloom/base/error.h"
#include "wireloom/cost/move_model.h"

namespace wireloom::rl {

enum class PolicyKind : std::uint8_t { kSmall, kCircuitTraining };
enum class CellPlacer : std::uint8_t { kElectrostatic, kForceDirected };

constexpr int kMaxSubdivision = 15;  ///< The positions of the largest grid then fit 32 bits.

/// All that decides an episode beside the design and the weights. Collectors take it from the
/// snapshot, so that they cannot disagree with the learner.
struct Rules {
  PolicyKind policy = PolicyKind::kSmall;
  cost::Weights weights;

  // The small policy.
  int subdivision = 1;  ///< Positions along each side of a grid cell.
  int window = 32;      ///< Positions along each side of the square that a macro chooses from.
  bool flips = false;
  double cluster_share = 1;  ///< How much of the clusters' area the reward's density counts.

  double density_rounding = 0.15;  ///< Of the corners of the reward's two tails: see cost::Hinge.
  double congestion_rounding = 0.05;

  // Circuit Training's.
  CellPlacer cell_placer = CellPlacer::kElectrostatic;
  int gcn_layers = 3;
  int edge_fc_layers = 1;
  int gcn_node_dim = 8;
  int max_grid_size = 128;
  double dirichlet_alpha = 0.1;
  double policy_noise_weight = 0;
};

/// Where the episodes on one design start.
struct Stage {
  std::string design_hash;
  std::string design_name;        ///< For messages.
  std::vector<NodeId> order;      ///< The movable hard macros, as they are placed.
  std::vector<cost::Pose> poses;  ///< Of all macros and cells, in the netlist's order.
  double density_threshold = 0;   ///< Of the smoothed cost: see cost::Hinge.
  double congestion_threshold = 0;

  /// If the poses are a finished episode of the run: its cost before the finishing.
  std::optional<cost::Cost> cost_before = {};
};

/// A policy as the learner publishes it, and as a policy file holds it.
struct Snapshot {
  Rules rules;
  std::vector<float> weights;
  std::vector<Stage> stages;  ///< By design.
  std::uint64_t seed = 0;
  std::uint64_t model_id = 0;    ///< The iterations done.
  std::uint64_t train_step = 0;  ///< The gradient steps done.
  std::uint32_t episodes = 0;    ///< In an iteration; they are numbered from 0.
  bool last = false;             ///< Training has ended.

  /// Of all the above but `last` and the designs' names. seal() and decode_snapshot() set it.
  std::string hash;
  void seal();

  [[nodiscard]] std::uint32_t design_of(std::uint32_t episode_number) const {
    return episode_number % stages.size();
  }

  /// The index of that design. Throws a UsageError that names `name` and the run's own designs if
  /// it is none of them.
  [[nodiscard]] std::uint32_t find_design(std::string_view design_hash,
                                          std::string_view name) const;
};

std::string encode(const Snapshot& snapshot);

/// Throws an InputError at `source` unless `bytes` are one whole, sound snapshot.
Snapshot decode_snapshot(std::string_view bytes, const Location& source);

}  // namespace wireloom::rl
