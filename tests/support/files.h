#pragma once

#include <string>
#include <string_view>

namespace wireloom::testing {

/// A path below the repository's root, and one below its testdata/.
std::string source_path(std::string_view relative);
std::string testdata(std::string_view relative);

std::string build_folder();

/// A path below the public data: $WIRELOOM_DATA, or else ../shared/data beside the repository.
std::string public_data(std::string_view relative);

/// Says why a test returns early, and returns true. The test then counts as skipped, unless a check
/// has failed. CI takes only the reasons in tests/allowed-skips.txt.
bool skip(std::string_view reason);
[[nodiscard]] bool has_skipped();

/// True, after saying so, if a test must return early because that public file is absent.
bool skip_without_public_data(std::string_view relative);

/// Unpacks gzip.
std::string read_file(const std::string& path);

/// A new empty folder, removed with its content at the end.
class TempDir {
 public:
  TempDir();
  TempDir(const TempDir&) = delete;
  TempDir& operator=(const TempDir&) = delete;
  ~TempDir();

  [[nodiscard]] std::string path(std::string_view name = "") const;
  [[nodiscard]] std::string read(std::string_view name) const { return read_file(path(name)); }
  [[nodiscard]] bool has(std::string_view name) const;

  /// Writes the bytes as they are, making folders as needed.
  void write(std::string_view name, std::string_view bytes) const;

 private:
  std::string root_;
};

}  // namespace wireloom::testing
