#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "wireloom/base/file_claim.h"
#include "wireloom/base/hash.h"
#include "wireloom/base/output_file.h"

namespace wireloom::snn {

/// A copy of an output's rows that survives a kill, which the output itself does not. A resumed
/// run writes it out again, so its output is whole, whether that is a file, gzip or a pipe.
class Journal {
 public:
  /// A point in the journal, for a checkpoint to keep.
  struct Mark {
    std::uint64_t bytes = 0;
    std::string hash;
  };

  /// Whatever the file holds stays until it is written over.
  explicit Journal(std::string path);
  Journal(const Journal&) = delete;
  Journal& operator=(const Journal&) = delete;
  ~Journal();

  /// Copies the rows up to `mark` to `out`, and goes on from there. Throws an InputError if they
  /// are not the ones that were marked.
  void replay(const Mark& mark, OutputFile& out);

  void append(std::string_view rows);

  /// Waits until all is on the disk.
  Mark mark();

 private:
  std::string path_;
  FileClaim claim_;
  int descriptor_;
  std::uint64_t bytes_ = 0;
  Hasher hasher_;
};

}  // namespace wireloom::snn
