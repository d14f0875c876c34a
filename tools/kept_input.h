#pragma once

#include "wireloom/base/file_claim.h"
#include "wireloom/base/input_file.h"

namespace wireloom::tools {

/// Opens an input, unless an output that is open already would replace it.
inline InputFile open_kept(const std::string& path, Monitor& monitor) {
  const FileClaim keep(path, FileClaim::Use::kKeep);
  return InputFile(path, monitor);
}

}  // namespace wireloom::tools
