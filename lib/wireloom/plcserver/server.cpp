#include "wireloom/plcserver/server.h"

#include <fmt/format.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "wireloom/base/error.h"
#include "wireloom/base/text.h"

namespace wireloom::plcserver {
namespace {

constexpr int kClientReadBytes = 1 << 20;

// False if the client has gone, which is how it says goodbye.
bool may_retry(int error) {
  if (error == EPIPE || error == ECONNRESET) return false;
  if (error == EINTR) return true;
  throw SystemError(fmt::format("the client's socket failed: {}", std::strerror(error)));
}

}  // namespace

ClientSocket::ClientSocket(const std::string& path) {
  sockaddr_un address{};
  address.sun_family = AF_UNIX;
  if (path.size() >= sizeof address.sun_path) {
    throw UsageError(fmt::format("the socket's path {} is too long", quote_excerpt(path)));
  }
  path.copy(address.sun_path, path.size());
  socket_ = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (socket_ < 0 || connect(socket_, reinterpret_cast<sockaddr*>(&address), sizeof address) != 0) {
    const std::string cause = std::strerror(errno);
    close(socket_);
    throw SystemError(fmt::format("{}: cannot connect: {} (the client must listen first)",
                                  printable(path), cause));
  }
  // The client parses all that it has after each short read, and gives up after 256 of them.
  constexpr int kBufferBytes = 4 * kClientReadBytes;
  setsockopt(socket_, SOL_SOCKET, SO_SNDBUF, &kBufferBytes, sizeof kBufferBytes);
}

ClientSocket::~ClientSocket() { close(socket_); }

bool ClientSocket::send(const Json& reply) const {
  std::string text = reply.dump(-1, true);
  // After a read that fills its buffer the client waits for more.
  if (text.size() % kClientReadBytes == 0) text.insert(0, 1, ' ');
  for (std::string_view rest = text; !rest.empty();) {
    const ssize_t sent = ::send(socket_, rest.data(), rest.size(), MSG_NOSIGNAL);
    if (sent < 0 && !may_retry(errno)) return false;
    if (sent > 0) rest.remove_prefix(sent);
  }
  return true;
}

std::size_t ClientSocket::receive(std::span<char> buffer, bool may_wait) const {
  constexpr int kGapMs = 20;  // Between two pieces of one long request.
  pollfd readable{socket_, POLLIN, 0};
  if (!may_wait && poll(&readable, 1, kGapMs) == 0) return 0;
  for (;;) {
    const ssize_t count = recv(socket_, buffer.data(), buffer.size(), 0);
    if (count >= 0) return count;
    if (!may_retry(errno)) return 0;
  }
}

void ClientSocket::serve(const std::function<Json(const Json&)>& answer) {
  RequestReader reader([this](auto buffer, bool may_wait) { return receive(buffer, may_wait); });
  for (bool connected = true; connected;) {
    try {
      const std::optional<Json> request = reader.next();
      connected = request && send(answer(*request));
    } catch (const UsageError& error) {
      connected = send(status_reply(false, error.what()));
    } catch (const InputError& error) {
      if (send(status_reply(false, error.what()))) throw;
      return;
    }
  }
}

}  // namespace wireloom::plcserver
