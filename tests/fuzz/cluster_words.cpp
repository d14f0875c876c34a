#include <cstdlib>

#include "wireloom/rl/cluster/protocol.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace wireloom::rl::cluster;
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  const std::optional<Ticket> ticket = Ticket::parse(text);
  if (ticket && Ticket::parse(ticket->text()).value().number != ticket->number) std::abort();
  try {
    const std::string password =
        read_password(wireloom::InputFile::from_text("f", {data, data + size}));
    if (password.empty() || password.find('\n') != std::string::npos) std::abort();
  } catch (const wireloom::InputError&) {  // NOLINT(bugprone-empty-catch): a refusal is right.
  }
  try {
    const std::optional<RunState> state = RunState::parse(text, "server");
    if (state && RunState::parse(state->text(), "server") != state) std::abort();
    const std::vector<Address> addresses = parse_addresses(text);
    if (addresses[0].port != 0 && parse_addresses(addresses[0].text())[0] != addresses[0]) {
      std::abort();
    }
  } catch (const wireloom::UsageError&) {
    return 0;
  }
  return 0;
}
