// Seeds: testdata/cost-cases/protocol-dialogue.jsonl, through `jq -c .request`.

#include <cstdlib>

#include "support/files.h"
#include "wireloom/base/json.h"
#include "wireloom/plcserver/methods.h"

namespace {

// Calls that touch files, and those that are slow because they were asked to be.
bool is_left_out(const wireloom::plcserver::Request& request) {
  if (request.name.starts_with("Save") || request.name.starts_with("Restore")) return true;
  const auto large = [](const auto& argument) { return argument.number > 50; };
  if (request.name.ends_with("Grid")) return std::ranges::any_of(request.arguments, large);
  return request.arguments.size() > 6 && std::ranges::any_of(request.arguments[6].items, large);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace wireloom;
  static const formats::NetlistFile kNetlist =
      formats::read_netlist(testing::testdata("cost-cases/worked_example/netlist.pb.txt"));
  plcserver::Session session(kNetlist, "netlist");
  plcserver::RequestReader reader;
  std::vector<plcserver::Request> requests;
  try {
    for (const auto& [begin, end] : {std::pair(size_t{0}, size / 2), std::pair(size / 2, size)}) {
      reader.add({reinterpret_cast<const char*>(data) + begin, end - begin});
      while (const auto request = reader.next()) requests.push_back(*request);
    }
  } catch (const InputError&) {
    requests.emplace_back();
  }
  for (const plcserver::Request& request : requests) {
    if (!is_left_out(request)) Json::parse(answer(session, request).json(), {"reply"});
  }
  return 0;
}
