#include "wireloom/snn/server/peer.h"

#include <arpa/inet.h>
#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <netinet/tcp.h>
#include <unistd.h>

#include <string>

#include "wireloom/base/numbers.h"

namespace wireloom::snn::server {
namespace {

std::string host_of(std::string_view address) {
  return std::string(address.substr(0, address.rfind(':')));
}

std::uint16_t port_of(std::string_view address) {
  return htons(parse_number<std::uint16_t>(address.substr(address.rfind(':') + 1)).value_or(0));
}

}  // namespace

// See sock_diag(7). Reading /proc/net/tcp would take milliseconds for each call.
std::optional<uid_t> user_of_peer(std::string_view peer, std::string_view server) {
  struct {
    nlmsghdr header;
    inet_diag_req_v2 query;
  } request{};
  request.header.nlmsg_len = sizeof request;
  request.header.nlmsg_type = SOCK_DIAG_BY_FAMILY;
  request.header.nlmsg_flags = NLM_F_REQUEST;
  request.query.sdiag_protocol = IPPROTO_TCP;
  inet_diag_sockid& id = request.query.id;
  id.idiag_sport = port_of(peer);
  id.idiag_dport = port_of(server);
  id.idiag_cookie[0] = id.idiag_cookie[1] = INET_DIAG_NOCOOKIE;
  if (peer.starts_with("ipv4:")) {
    request.query.sdiag_family = AF_INET;
    inet_pton(AF_INET, host_of(peer.substr(5)).c_str(), id.idiag_src);
    if (inet_pton(AF_INET, host_of(server).c_str(), id.idiag_dst) != 1) {
      id.idiag_dst[0] = htonl(INADDR_LOOPBACK);  // "localhost"
    }
  } else {
    // Later releases of gRPC escape the brackets.
    if (host_of(peer) != "ipv6:[::1]" && host_of(peer) != "ipv6:%5B::1%5D") return std::nullopt;
    request.query.sdiag_family = AF_INET6;
    id.idiag_src[3] = id.idiag_dst[3] = htonl(1);
  }

  struct {
    nlmsghdr header;
    inet_diag_msg socket;
  } reply{};
  const int kernel = socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG);
  if (kernel < 0) return std::nullopt;
  const bool answered = send(kernel, &request, sizeof request, 0) > 0 &&
                        recv(kernel, &reply, sizeof reply, 0) == sizeof reply;
  close(kernel);
  // A socket that has been closed shows the user 0, whoever had it.
  if (!answered || reply.header.nlmsg_type != SOCK_DIAG_BY_FAMILY ||
      reply.socket.idiag_state != TCP_ESTABLISHED || reply.socket.idiag_inode == 0) {
    return std::nullopt;
  }
  return reply.socket.idiag_uid;
}

}  // namespace wireloom::snn::server
