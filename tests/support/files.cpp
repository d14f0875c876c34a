#include "support/files.h"

#include <fmt/format.h>

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "wireloom/base/error.h"
#include "wireloom/base/input_file.h"

namespace wireloom::testing {

namespace fs = std::filesystem;

namespace {

bool skipped = false;

// A bundle of the tests says where it was unpacked.
fs::path folder(const char* variable, const char* as_built) {
  const char* chosen = std::getenv(variable);
  return chosen != nullptr ? chosen : as_built;
}

}  // namespace

std::string source_path(std::string_view relative) {
  return folder("WIRELOOM_SOURCE", WIRELOOM_SOURCE_DIR) / relative;
}

std::string build_folder() { return folder("WIRELOOM_BUILD", WIRELOOM_BUILD_DIR); }

std::string testdata(std::string_view relative) {
  return fs::path(source_path("testdata")) / relative;
}

std::string public_data(std::string_view relative) {
  const char* chosen = std::getenv("WIRELOOM_DATA");
  return fs::absolute(chosen != nullptr ? chosen : source_path("../shared/data")) / relative;
}

bool skip(std::string_view reason) {
  fmt::print("SKIPPED: {}\n", reason);
  return skipped = true;
}

bool has_skipped() { return skipped; }

bool skip_without_public_data(std::string_view relative) {
  if (fs::exists(public_data(relative))) return false;
  return skip(fmt::format("the public data has no {}", relative));
}

std::string read_file(const std::string& path) { return InputFile(path).read_all(); }

TempDir::TempDir() : root_(fs::temp_directory_path() / "wireloom-XXXXXX") {
  if (mkdtemp(root_.data()) == nullptr) throw_file_error(root_, "create", errno);
}

TempDir::~TempDir() {
  std::error_code ignored;
  fs::remove_all(root_, ignored);
}

std::string TempDir::path(std::string_view name) const { return fs::path(root_) / name; }

bool TempDir::has(std::string_view name) const { return fs::exists(path(name)); }

void TempDir::write(std::string_view name, std::string_view bytes) const {
  fs::create_directories(fs::path(path(name)).parent_path());
  std::ofstream(path(name), std::ios::binary) << bytes;
}

}  // namespace wireloom::testing
