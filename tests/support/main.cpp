#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include "support/files.h"

// LLVM's OpenMP loses a few kilobytes of its own, which the leak checker would blame on a test.
extern "C" const char* __lsan_default_suppressions() { return "leak:libomp.so\n"; }

// CTest runs one case at a time, and takes the status 77 for a skip.
int main(int argc, char** argv) {
  const int status = doctest::Context(argc, argv).run();
  return status == 0 && wireloom::testing::has_skipped() ? 77 : status;
}
