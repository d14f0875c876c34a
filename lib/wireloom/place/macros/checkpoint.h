#pragma once

#include <string>

#include "wireloom/base/input_file.h"
#include "wireloom/base/output_file.h"
#include "wireloom/place/macros/problem.h"
#include "wireloom/place/macros/search_state.h"

namespace wireloom::place {

constexpr int kCheckpointVersion = 2;

/// Tells apart the problems that a search state cannot be carried between.
std::string fingerprint(const Problem& problem, const Placement& placement);

/// What must be the same when a search goes on.
struct SearchJob {
  std::string problem;                      ///< The fingerprint and the seed.
  std::string work = {};                    ///< The effort, the chains and the device, as flags.
  std::optional<double> time_limit_s = {};  ///< It may change until the search has ended.
};

void write_checkpoint(OutputFile& out, const SearchState& search, const SearchJob& job);

/// Throws an InputError if the file is damaged or belongs to another job.
SearchState read_checkpoint(InputFile file, const Problem& problem, const SearchJob& job);

/// Whether the file is the checkpoint of a search, of any job, that has nothing left to do.
bool has_ended(const std::string& path);

}  // namespace wireloom::place
