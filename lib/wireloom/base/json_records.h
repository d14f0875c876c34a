#pragma once

#include <functional>

#include "wireloom/base/input_file.h"
#include "wireloom/base/json.h"

namespace wireloom {

/// Visits the records of a file: JSON values one after another, or arrays of them, laid out in any
/// way.
void for_each_json_record(InputFile& file,
                          const std::function<void(const Json&, const Location&)>& visit);

}  // namespace wireloom
