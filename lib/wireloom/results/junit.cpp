#include "wireloom/results/junit.h"

#include <algorithm>

#include "wireloom/base/svg.h"

namespace wireloom::results {
namespace {

std::string escaped_lines(const std::vector<std::string>& lines) {
  std::string text;
  for (const std::string& line : lines) text += escape_markup(line) + '\n';
  return text;
}

}  // namespace

void write_junit(OutputFile& out, std::string_view suite, std::span<const TestCase> cases) {
  const std::string name = escape_markup(suite);
  const auto failed = std::ranges::count_if(cases, [](auto& c) { return !c.failures.empty(); });
  out.write("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n");
  out.print("  <testsuite name=\"{}\" tests=\"{}\" failures=\"{}\" errors=\"0\">\n", name,
            cases.size(), failed);
  for (const TestCase& one : cases) {
    out.print("    <testcase classname=\"{}\" name=\"{}\">\n", name, escape_markup(one.name));
    if (!one.failures.empty()) {
      out.print("      <failure message=\"{}\">{}</failure>\n", escape_markup(one.failures[0]),
                escaped_lines(one.failures));
    }
    out.print("      <system-out>{}</system-out>\n    </testcase>\n", escaped_lines(one.notes));
  }
  out.write("  </testsuite>\n</testsuites>\n");
}

}  // namespace wireloom::results
