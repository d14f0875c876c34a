// Calls of snn-serve on a small network. The first byte is the dialect; then each call is a byte
// for its method, a byte for its length, and its request. It needs no seeds. The same bytes are
// tried as a token file.

#include <array>
#include <cstdint>
#include <filesystem>

#include "support/files.h"
#include "wireloom/snn/server/service.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace wireloom;
  using namespace wireloom::snn::server;
  constexpr std::array kMethods = {"Init",
                                   "Run",
                                   "Runwithcheck",
                                   "Measure",
                                   "Updateprop",
                                   "Updatehyperpara",
                                   "Updategamma",
                                   "Updategammawithresult",
                                   "Updatesample",
                                   "Updateoubackgroundparam",
                                   "Updatettypecacurrentparam",
                                   "Updatedopaminecurrentparam",
                                   "Updateadaptationcurrentparam",
                                   "Checksampleconnweight",
                                   "Setstaterule",
                                   "Loadstatefromfile"};
  try {
    read_token(InputFile::from_text("token", {data, data + size}));
  } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): a refusal is a right answer.
  }
  if (size == 0) return 0;
  const testing::TempDir root;
  std::filesystem::copy(testing::testdata("dtb/two_blocks/single"), root.path("n"));
  Session session({.data_root = root.path()}, comm::Communicator::solo(), Monitor::silent());
  Service service(data[0] % 2 == 0 ? Dialect::kA : Dialect::kB, session);
  session.init({.path = "n", .metrics = true});
  for (std::size_t at = 1; at + 2 <= size; at += 2 + data[at + 1]) {
    const std::string request(data + at + 2, data + std::min(size, at + 2 + data[at + 1]));
    const std::string method = std::string("/snn.Snn/") + kMethods[data[at] % kMethods.size()];
    if (service.call(method, {&request, 1}).starts_run) service.continue_run(2);
    session.end_run();
  }
  return 0;
}
