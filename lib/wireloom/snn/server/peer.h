#pragma once

#include <sys/types.h>

#include <optional>
#include <string_view>

namespace wireloom::snn::server {

/// The user who holds the other end of a connection to `server`, a HOST:PORT of loopback. `peer` is
/// as gRPC names it, "ipv4:127.0.0.1:40000" or "ipv6:[::1]:40000". Nothing if the peer has closed
/// it already, or the system does not tell.
std::optional<uid_t> user_of_peer(std::string_view peer, std::string_view server);

}  // namespace wireloom::snn::server
