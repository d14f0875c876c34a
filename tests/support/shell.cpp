#include "support/shell.h"

#include <fmt/format.h>
#include <sys/wait.h>

#include <cstdlib>

#include "wireloom/base/monitor.h"

namespace wireloom::testing {

std::string shell_quote(std::string_view word) {
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return quoted + "'";
}

std::string shell_line(const TempDir& folder, std::string_view command) {
  return fmt::format(
      "cd {} && export BUILD={} SOURCE={} TESTDATA={} DATA={} && PATH=\"$BUILD/bin:$PATH\" "
      "exec bash -o pipefail -c {} </dev/null",
      shell_quote(folder.path()), shell_quote(build_folder()), shell_quote(source_path("")),
      shell_quote(testdata("")), shell_quote(public_data("")), shell_quote(command));
}

Outcome shell(const TempDir& folder, std::string_view command) {
  const TempDir capture;
  const std::string line =
      fmt::format("{} >{} 2>{}", shell_line(folder, command), shell_quote(capture.path("out")),
                  shell_quote(capture.path("err")));
  const Stopwatch clock;
  const int status = std::system(line.c_str());
  const double seconds = clock.seconds();
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), capture.read("out"),
          capture.read("err"), seconds};
}

}  // namespace wireloom::testing
