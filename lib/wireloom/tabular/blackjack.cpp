#include "wireloom/tabular/blackjack.h"

#include <fmt/format.h>

#include <array>
#include <map>

namespace wireloom::tabular {
namespace {

// The deck is endless. An ace is 1, and the three faces are tens too.
double card_chance(int card) { return (card == 10 ? 4 : 1) / 13.0; }

struct Hand {
  int sum = 0;
  bool usable_ace = false;

  [[nodiscard]] Hand with(int card) const {
    const int low = sum - (usable_ace ? 10 : 0) + card;
    const bool usable = (usable_ace || card == 1) && low <= 11;
    return {usable ? low + 10 : low, usable};
  }
};

struct Deal {
  Hand player;
  int shown = 0;
  bool natural = false;  // 21 with the first two cards.

  [[nodiscard]] std::string name() const {
    return fmt::format("({}, {}, {:d}){}", player.sum, shown, player.usable_ace,
                       natural ? " natural" : "");
  }
};

// The chance of each score at which the dealer stops; 0 is a bust.
// NOLINTNEXTLINE(misc-no-recursion): each card brings the dealer nearer to 17.
void play_dealer(Hand hand, double chance, std::array<double, 22>& scores) {
  if (hand.sum >= 17) {
    scores[hand.sum > 21 ? 0 : hand.sum] += chance;
    return;
  }
  for (int card = 1; card <= 10; ++card)
    play_dealer(hand.with(card), chance * card_chance(card), scores);
}

std::vector<Outcome> stick(const Deal& deal, const std::array<double, 22>& scores, Id state) {
  if (deal.natural) {  // It wins, unless the dealer has one too.
    const double draw = deal.shown == 1 ? card_chance(10) : deal.shown == 10 ? card_chance(1) : 0;
    return {{1 - draw, 1, state, true}, {draw, 0, state, true}};
  }
  std::vector<Outcome> outcomes;
  outcomes.reserve(scores.size());
  for (int score = 0; score <= 21; ++score) {
    outcomes.push_back(
        {scores[score], std::clamp<double>(deal.player.sum - score, -1, 1), state, true});
  }
  return outcomes;
}

Grid::Panel blackjack_panel(const Names& states, bool usable_ace) {
  Grid::Panel panel{
      fmt::format("{} usable ace, by sum : dealer's card", usable_ace ? "with a" : "without a"),
      {}};
  for (int sum = 21; sum >= 4; --sum) {
    for (int shown = 1; shown <= 10; ++shown) {
      panel.cells.push_back({states.find(Deal{{sum, usable_ace}, shown}.name()).value_or(kNoId),
                             fmt::format("{}:{}", sum, shown)});
    }
  }
  return panel;
}

}  // namespace

Environment blackjack() {
  std::map<std::string, Deal> by_name;
  std::array<std::array<double, 22>, 11> dealer_scores{};
  for (int shown = 1; shown <= 10; ++shown) {
    play_dealer(Hand().with(shown), 1, dealer_scores[shown]);
    const auto add = [&](const Deal& deal) { by_name[deal.name()] = deal; };
    for (int sum = 4; sum <= 31; ++sum) add({{sum, false}, shown});
    for (int sum = 12; sum <= 21; ++sum) add({{sum, true}, shown});
    add({{21, true}, shown, true});
  }
  Names names;
  std::vector<Deal> deals;
  deals.reserve(by_name.size());
  for (const auto& [name, deal] : by_name) {
    names.intern(name);
    deals.push_back(deal);
  }
  const auto state_of = [&](const Deal& deal) { return names.find(deal.name()).value_or(kNoId); };
  Environment game = tabulate("blackjack", names, 2, [&](Id state, Id action) {
    const Deal& deal = deals[state];
    std::vector<Outcome> outcomes;
    if (deal.player.sum > 21) return outcomes;
    if (action == 0) return stick(deal, dealer_scores[deal.shown], state);
    for (int card = 1; card <= 10; ++card) {
      const Hand hand = deal.player.with(card);
      const bool bust = hand.sum > 21;
      outcomes.push_back(
          {card_chance(card), bust ? -1.0 : 0.0, state_of({hand, deal.shown}), bust});
    }
    return outcomes;
  });
  std::map<Id, double> starts;
  for (int cards = 0; cards < 1000; ++cards) {
    const std::array card = {cards / 100 + 1, cards / 10 % 10 + 1, cards % 10 + 1};
    const Hand hand = Hand().with(card[0]).with(card[1]);
    starts[state_of({hand, card[2], hand.sum == 21})] +=
        card_chance(card[0]) * card_chance(card[1]) * card_chance(card[2]);
  }
  for (const auto& [state, chance] : starts) game.starts.push_back({state, chance});
  for (const Deal& deal : deals) game.observations.push_back(state_of({deal.player, deal.shown}));
  game.grid = {
      10, 18, 2, {blackjack_panel(names, true), blackjack_panel(names, false)}, {"stick", "hit"}};
  return game;
}

}  // namespace wireloom::tabular
