#pragma once

#include "wireloom/place/macros/gpu/proposals.h"

namespace wireloom::place::on_device {

/// A block anneals one chain in rounds. It scores the placement, judges many moves side by side,
/// and makes those that passed and touch no cell of the grid that a later one touches. That keeps
/// the placement legal and the density exact. Wires are charged at the prices of the round's start.
struct AnnealRounds {
  static constexpr int kMaxThreads = 512;
  static constexpr int kMostProposals = 128;
  static constexpr int kLanes = 8;  // Threads that share a proposal's nets.
  static constexpr std::size_t kSharedBytes =
      kMaxThreads * sizeof(Pair) + kMostProposals * (sizeof(Proposal) + kLanes * sizeof(double));

  Model model;
  Rules rules;
  Board boards;
  Span<const std::uint64_t> keys;  ///< By chain.
  Span<double> smoothed_costs;     ///< By chain, after the last round.

  std::uint64_t launch;
  int rounds;
  int proposals;
  double temperature;
  Hinges hinges;
  double congestion_reach;
  double stride;

  WIRELOOM_HOST_DEVICE void operator()(Block& block) const {
    const Board board = boards.of_chain(block.index(), keys.size());
    const Span<Pair> scratch = block.shared<Pair>(block.threads());
    const Span<Proposal> ideas = block.shared<Proposal>(kMostProposals);
    const Span<double> parts = block.shared<double>(kMostProposals * kLanes);
    Hinges fitted = hinges;
    block.each(model.grid.cells(), [&](int cell) { board.claims[cell] = 0; });
    score(block, model, board, scratch, fitted, congestion_reach);
    for (int round = 0; round < rounds; ++round) {
      block.each(proposals, [&](int i) {
        Dice dice{mix_bits(keys[block.index()], launch, round, i)};
        ideas[i] = Inventor(model, rules, board, stride, dice).invent();
        if (ideas[i].count == 0) return;
        ideas[i].allowance = -temperature * std::log(dice.uniform()) -
                             area_cost(model, rules, board, fitted, ideas[i]);
      });
      block.each(proposals * kLanes, [&](int i) {
        parts[i] = wiring_cost(model, board, ideas[i / kLanes], i % kLanes, kLanes);
      });
      settle(block, board, ideas, parts, round * proposals + 1);
      score(block, model, board, scratch, fitted, congestion_reach);
    }
    const double cost = smoothed_cost(block, model, board, scratch, fitted);
    block.each(1, [&](int) { smoothed_costs[block.index()] = cost; });
  }

 private:
  // Calls `visit(claim)` for the cells under the keep-outs, before and after.
  template <typename Visit>
  WIRELOOM_HOST_DEVICE void each_claim(const Board& board, const Proposal& idea,
                                       const Visit& visit) const {
    for (int i = 0; i < 2 * idea.count; ++i) {
      const cost::Move& move = idea.moves[i / 2];
      const Point centre = (i % 2 == 0 ? board.poses[move.body] : move.pose).centre_um;
      model.grid.for_each_covered(rules.movers[idea.movers[i / 2]].piece.keepout_at(centre),
                                  [&](int cell, double) { visit(board.claims[cell]); });
    }
  }

  // Tickets rise from round to round, so old claims need no clearing.
  WIRELOOM_HOST_DEVICE void settle(Block& block, const Board& board, Span<Proposal> ideas,
                                   Span<const double> parts, std::uint32_t first_ticket) const {
    block.each(proposals, [&](int i) {
      double wiring = 0;
      for (int lane = 0; lane < kLanes; ++lane) wiring += parts[i * kLanes + lane];
      if (wiring > ideas[i].allowance) ideas[i].count = 0;
      each_claim(board, ideas[i],
                 [&](std::uint32_t& claim) { device::atomic_max(claim, first_ticket + i); });
    });
    block.each(proposals, [&](int i) {
      bool won = true;
      each_claim(board, ideas[i],
                 [&](std::uint32_t claim) { won = won && claim == first_ticket + i; });
      if (!won) ideas[i].count = 0;
    });
    block.each(proposals, [&](int i) {
      for (int which = 0; which < ideas[i].count; ++which) {
        board.poses[ideas[i].moves[which].body] = ideas[i].moves[which].pose;
      }
    });
  }
};

}  // namespace wireloom::place::on_device
