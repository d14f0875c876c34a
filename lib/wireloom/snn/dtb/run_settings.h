#pragma once

#include <optional>
#include <string>

#include "wireloom/base/json.h"
#include "wireloom/snn/dtb/tables.h"

// What a network needs beside DTB's arrays: its step, seed, sub-steps, currents and recording. An
// export keeps them as JSON in a further array of the first block, which DTB's own programs pass
// over.

namespace wireloom::snn::dtb {

constexpr const char* kRunSettingsArray = "wireloom_settings";

/// The array's bytes; empty if all is as for any tables. The populations must be of the model dtb.
std::string encode_run_settings(const Blueprint& blueprint, const Recording& record, int blocks);

class RunSettings {
 public:
  /// None, if the block has no such array.
  explicit RunSettings(const NpzReader& first_block);

  [[nodiscard]] bool empty() const { return settings_.is_null(); }
  [[nodiscard]] double dt_ms() const;
  [[nodiscard]] std::uint64_t seed() const { return settings_["seed"].whole().value_or(1); }

  /// As for --set.
  [[nodiscard]] std::vector<std::string> recording() const;

  void apply(Tables& tables) const;

 private:
  [[noreturn]] void fail(std::string_view message) const;

  std::string file_;
  Json settings_;
};

}  // namespace wireloom::snn::dtb
