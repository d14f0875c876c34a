#pragma once

#include <string>
#include <vector>

#include "wireloom/base/input_file.h"
#include "wireloom/base/json.h"
#include "wireloom/cost/scorecard.h"

namespace wireloom::cost {

/// How much the proxy cost may rise.
struct Tolerance {
  double amount = 0;
  bool relative = false;  ///< As a share of the baseline's cost.
};

struct Comparison {
  std::vector<std::string> changes;   ///< A line for each term.
  std::vector<std::string> failures;  ///< Empty if the gate passes.
};

/// Earlier scorecards, as a gate for new ones. Whatever cannot be compared fails.
class Baseline {
 public:
  /// Reads scorecards as JSON: one a line, or one or an array of them laid out in any way.
  explicit Baseline(InputFile file);

  /// Compares with the entry of the same placement file, or with the only entry.
  [[nodiscard]] Comparison compare(const Scorecard& card, Tolerance tolerance) const;

 private:
  void add(const Json& entry, const Location& where);

  std::string name_;
  std::vector<Json> entries_;
};

}  // namespace wireloom::cost
