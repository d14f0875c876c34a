#include <cstdio>

#include "wireloom/cli/command.h"
#include "wireloom/plcserver/methods.h"
#include "wireloom/plcserver/server.h"

namespace {

using namespace wireloom;

// The client sends "--uid=" and "--gid=", which would take the next argument for their value.
std::vector<const char*> without_empty_flags(std::span<char*> arguments) {
  std::vector<const char*> kept;
  for (const char* argument : arguments) {
    const std::string_view text = argument;
    if (!text.starts_with("--") || text.find('=') != text.size() - 1) kept.push_back(argument);
  }
  return kept;
}

double spacing_um(std::string_view flag, std::string_view text) {
  try {
    return cli::parse_value<double>(text, {0, kMaxMagnitude});
  } catch (const UsageError& error) {
    throw UsageError(fmt::format("{}: {}", flag, error.what()));
  }
}

}  // namespace

int main(int argc, char** argv) {
  std::string address;
  std::string netlist;
  std::string x_spacing = "0";
  std::string y_spacing = "0";
  std::string ignored;

  cli::Command command("plc-serve", "Stand in for Circuit Training's plc_wrapper_main",
                       "python3 -m circuit_training.learning.ppo_collect "
                       "--plc_wrapper_main=plc-serve ...");
  command.option("--pipe-address PATH", address, "the Unix socket on which the client listens");
  command.option("--netlist-file FILE", netlist, "the netlist, or its parts separated by commas");
  command.option("--macro-macro-x-spacing UM", x_spacing, "the masks' gap between hard macros");
  command.option("--macro-macro-y-spacing UM", y_spacing, "the same, vertically");
  command.option("--uid USER", ignored, "ignored");
  command.option("--gid GROUP", ignored, "ignored");

  const std::vector<const char*> arguments = without_empty_flags({argv, argv + argc});
  return command.run(static_cast<int>(arguments.size()), arguments.data(), [&] {
    if (address.empty()) {
      throw UsageError("--pipe-address is missing: Circuit Training's client starts this tool");
    }
    // The client waits for ever for the connection, so all that can fail comes after it.
    plcserver::ClientSocket client(address);
    std::optional<plcserver::Session> session;
    try {
      const Size spacing = {spacing_um("--macro-macro-x-spacing", x_spacing),
                            spacing_um("--macro-macro-y-spacing", y_spacing)};
      if (netlist.empty()) throw UsageError("--netlist-file is missing");
      session.emplace(formats::read_netlist(netlist, command.monitor()), netlist);
      session->preferences.macro_spacing_um = spacing;
    } catch (const std::exception& error) {
      // Said now, since the client ends the server with SIGKILL.
      fmt::print(stderr, "plc-serve: {}\n", error.what());
      client.serve([&](const auto&) { return plcserver::status_reply(false, error.what()); });
      throw UsageError("no request could be served");
    }
    client.serve([&](const Json& request) { return plcserver::answer(*session, request); });
  });
}
