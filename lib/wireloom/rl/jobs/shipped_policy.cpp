#include "wireloom/rl/jobs/shipped_policy.h"

#include "wireloom/rl/checkpoint.h"

namespace wireloom::rl {

Snapshot shipped_policy() {
  using std::string_literals::operator""s;
  return read_snapshot(InputFile::from_text("the shipped policy",
#include "wireloom/rl/jobs/shipped_policy.inc"
                                            ));
}

}  // namespace wireloom::rl
