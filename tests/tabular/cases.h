#pragma once

#include <fmt/format.h>

#include <string>
#include <vector>

#include "wireloom/tabular/collect.h"
#include "wireloom/tabular/files/log_reader.h"
#include "wireloom/tabular/learn.h"

namespace wireloom::testing {

/// Keeps what a tool would print.
struct Transcript : Monitor {
  std::string warnings;
  std::string notes;

  void warn(std::string_view message) override { warnings.append(message) += '\n'; }
  void note(std::string_view message) override { notes.append(message) += '\n'; }
};

inline tabular::Log log_from(const std::string& text, const tabular::LogOptions& options = {},
                             Monitor& monitor = Monitor::silent()) {
  return read_log(InputFile::from_text("log", text), options, monitor);
}

inline std::string collected(std::string_view environment, std::uint64_t rows,
                             tabular::LogFormat format = tabular::LogFormat::kSwiftRl) {
  OutputFile out = OutputFile::in_memory();
  collect(*tabular::built_in_environment(environment), {rows, 1, format}, out);
  return out.text();
}

struct Variant {
  std::string name;
  tabular::Options options;
};

/// The twelve, on the schedule of `base`.
inline std::vector<Variant> twelve_variants(tabular::Options base) {
  using namespace tabular;
  std::vector<Variant> variants;
  for (const auto& [algorithm, first] :
       {std::pair{Algorithm::kQLearning, "q"}, {Algorithm::kSarsa, "sarsa"}}) {
    for (const auto& [sampling, second] : {std::pair{Sampling::kSequential, "seq"},
                                           {Sampling::kStrided, "str"},
                                           {Sampling::kRandom, "ran"}}) {
      for (const auto& [number, third] :
           {std::pair{Number::kFp32, "fp32"}, {Number::kInt32, "int32"}}) {
        base.algorithm = algorithm;
        base.sampling = sampling;
        base.number = number;
        variants.push_back({fmt::format("{} {} {}", first, second, third), base});
      }
    }
  }
  return variants;
}

}  // namespace wireloom::testing
