#pragma once

#include "wireloom/tabular/environment.h"

namespace wireloom::tabular {

/// Gymnasium's Blackjack-v1, with Sutton and Barto's rules. A state is named "(14, 10, 0)": the
/// player's sum, the dealer's card, and whether an ace counts as 11.
Environment blackjack();

}  // namespace wireloom::tabular
