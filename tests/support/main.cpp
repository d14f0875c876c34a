#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include <doctest/doctest.h>

// LLVM's OpenMP loses a few kilobytes of its own, which the leak checker would blame on a test.
extern "C" const char* __lsan_default_suppressions() { return "leak:libomp.so\n"; }
