#pragma once

#include <span>
#include <string>
#include <vector>

#include "wireloom/base/output_file.h"

namespace wireloom::results {

struct TestCase {
  std::string name;
  std::vector<std::string> notes;
  std::vector<std::string> failures;  ///< Empty if it passed.
};

/// One suite in the JUnit XML that CI servers read.
void write_junit(OutputFile& out, std::string_view suite, std::span<const TestCase> cases);

}  // namespace wireloom::results
