#include "wireloom/chip/logic.h"

#include <algorithm>
#include <array>

namespace wireloom::chip {
namespace {

// A function's truth table over its unknown variables, 64 rows to a word.
class TruthTable {
 public:
  using Word = std::uint64_t;
  static constexpr Word kAll = ~Word{0};

  TruthTable(const LogicFunction& function, std::span<const Logic> pins)
      : function_(function), pins_(pins) {
    for (const std::int32_t step : function.postfix) {
      if (!is_small()) break;
      if (step >= 0 && known(step) == Logic::kUnknown && std::ranges::count(unknowns_, step) == 0)
        unknowns_.push_back(step);
    }
  }

  [[nodiscard]] bool is_small() const { return unknowns_.size() <= LogicFunction::kMaxUnknowns; }
  [[nodiscard]] std::size_t words() const {
    return std::size_t{1} << (std::max(unknowns_.size(), kColumns.size()) - kColumns.size());
  }

  /// The variable `held`, if any, is `held_value` in every row.
  Word word(std::size_t index, std::int32_t held = -1, Word held_value = 0) {
    stack_.clear();
    for (const std::int32_t step : function_.postfix) {
      if (step >= 0) {
        stack_.push_back(step == held ? held_value : column(step, index));
      } else if (step >= LogicFunction::kTrue) {
        stack_.push_back(step == LogicFunction::kTrue ? kAll : 0);
      } else if (step == LogicFunction::kNot) {
        stack_.back() = ~stack_.back();
      } else {
        const Word right = stack_.back();
        stack_.pop_back();
        Word& left = stack_.back();
        if (step == LogicFunction::kAnd) left &= right;
        if (step == LogicFunction::kOr) left |= right;
        if (step == LogicFunction::kXor) left ^= right;
      }
    }
    return stack_.back();
  }

 private:
  static constexpr std::array<Word, 6> kColumns = {0xAAAAAAAAAAAAAAAA, 0xCCCCCCCCCCCCCCCC,
                                                   0xF0F0F0F0F0F0F0F0, 0xFF00FF00FF00FF00,
                                                   0xFFFF0000FFFF0000, 0xFFFFFFFF00000000};

  [[nodiscard]] Logic known(std::size_t variable) const {
    return variable < pins_.size() ? pins_[variable] : Logic::kUnknown;
  }

  [[nodiscard]] Word column(std::int32_t variable, std::size_t index) const {
    if (known(variable) != Logic::kUnknown) return known(variable) == Logic::kOne ? kAll : 0;
    const std::size_t place = std::ranges::find(unknowns_, variable) - unknowns_.begin();
    if (place < kColumns.size()) return kColumns[place];
    return (index >> (place - kColumns.size()) & 1) != 0 ? kAll : 0;
  }

  const LogicFunction& function_;
  std::span<const Logic> pins_;
  std::vector<std::int32_t> unknowns_;
  std::vector<Word> stack_;
};

}  // namespace

bool LogicFunction::uses(std::uint32_t pin) const {
  return std::ranges::count(postfix, static_cast<std::int32_t>(pin)) > 0;
}

Logic LogicFunction::value(std::span<const Logic> pins) const {
  TruthTable table(*this, pins);
  if (empty() || !table.is_small()) return Logic::kUnknown;
  const TruthTable::Word first = table.word(0);
  if (first != 0 && first != TruthTable::kAll) return Logic::kUnknown;
  for (std::size_t index = 1; index < table.words(); ++index) {
    if (table.word(index) != first) return Logic::kUnknown;
  }
  return first == 0 ? Logic::kZero : Logic::kOne;
}

Sense LogicFunction::sense(std::uint32_t pin, std::span<const Logic> pins) const {
  TruthTable table(*this, pins);
  if (empty() || !table.is_small()) return Sense::kBoth;
  unsigned sense = 0;
  for (std::size_t index = 0; index < table.words(); ++index) {
    const TruthTable::Word low = table.word(index, static_cast<std::int32_t>(pin), 0);
    const TruthTable::Word high =
        table.word(index, static_cast<std::int32_t>(pin), TruthTable::kAll);
    if ((high & ~low) != 0) sense |= static_cast<unsigned>(Sense::kPositive);
    if ((low & ~high) != 0) sense |= static_cast<unsigned>(Sense::kNegative);
  }
  return static_cast<Sense>(sense);
}

}  // namespace wireloom::chip
