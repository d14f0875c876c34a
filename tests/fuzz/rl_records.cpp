// Episodes, policies and checkpoints, and what a learner on the toy design does with them. Each is
// tried as it is and with a sound frame, so that the checksum hides nothing.

#include <cstdint>

#include "support/rl_toy.h"
#include "wireloom/rl/collector.h"
#include "wireloom/rl/frame.h"

namespace {

using namespace wireloom;

const rl::Task& toy() {
  static const rl::Task task(testing::rl_toy(), "toy");
  return task;
}

void use_policy(const rl::Snapshot& snapshot) {
  rl::Collector collector({&toy(), 1});
  collector.adopt(std::make_shared<rl::Snapshot>(snapshot));
  const rl::Episode episode = collector.play(snapshot.find_design(toy().hash, "toy"));
  if (!collector.policy().fault_in(0, episode).empty()) __builtin_trap();
}

void use_episode(const rl::Episode& episode) {
  rl::Collector collector({&toy(), 1});
  static const auto sample = std::make_shared<rl::Snapshot>(
      rl::read_snapshot(InputFile(testing::testdata("rl/policy-v1.bin"))));
  collector.adopt(sample);
  std::unique_ptr<rl::Trace> trace;
  if (collector.policy().fault_in(0, episode).empty()) collector.policy().replay(0, episode, trace);
}

void use(rl::RecordKind kind, const std::string& bytes) try {
  InputFile file = InputFile::from_text("fuzz", bytes);
  if (kind == rl::RecordKind::kPolicy) return use_policy(rl::read_snapshot(std::move(file)));
  if (kind == rl::RecordKind::kCheckpoint) {
    return use_policy(rl::read_checkpoint(std::move(file)).policy);
  }
  while (const auto record = rl::read_record(kind, file)) {
    use_episode(rl::decode_episode(*record, {"fuzz"}));
  }
} catch (const InputError&) {
  return;
} catch (const UsageError&) {
  return;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string bytes(data, data + size);
  for (const auto kind :
       {rl::RecordKind::kEpisode, rl::RecordKind::kPolicy, rl::RecordKind::kCheckpoint}) {
    use(kind, bytes);
    if (size >= 20) use(kind, rl::frame(kind, bytes.substr(16, size - 20)));
  }
  return 0;
}
