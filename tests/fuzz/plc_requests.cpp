#include <cstdlib>

#include "support/files.h"
#include "wireloom/base/json.h"
#include "wireloom/plcserver/methods.h"

namespace {

// Calls that touch files, and those that are slow because they were asked to be.
bool is_left_out(const wireloom::Json& request) {
  const std::string name = request["name"].text().value_or("");
  if (name.starts_with("Save") || name.starts_with("Restore")) return true;
  const auto large = [](const auto& argument) { return argument.number() > 50; };
  const auto arguments = request["args"].list();
  if (name.ends_with("Grid")) return std::ranges::any_of(arguments, large);
  return arguments.size() > 6 && std::ranges::any_of(arguments[6].list(), large);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace wireloom;
  static const formats::NetlistFile kNetlist =
      formats::read_netlist(testing::testdata("cost-cases/worked_example/netlist.pb.txt"));
  plcserver::Session session(kNetlist, "netlist");
  std::string_view rest(reinterpret_cast<const char*>(data), size);
  plcserver::RequestReader reader([&](std::span<char> buffer, bool /*may_wait*/) {
    const std::size_t count = rest.copy(buffer.data(), std::min(buffer.size(), size / 2 + 1));
    rest.remove_prefix(count);
    return count;
  });
  try {
    while (const std::optional<Json> request = reader.next()) {
      if (!is_left_out(*request)) static_cast<void>(answer(session, *request).dump(-1, true));
    }
  } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): a refusal is a right answer.
  } catch (const UsageError&) {  // NOLINT(bugprone-empty-catch)
  }
  return 0;
}
