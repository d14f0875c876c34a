#include "wireloom/plcserver/server.h"

#include <fmt/format.h>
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

bool ClientSocket::send(const Reply& reply) const {
  std::string_view rest = reply.json();
  // After a read that fills its buffer the client waits for more.
  std::string padded;
  if (rest.size() % kClientReadBytes == 0) rest = padded = ' ' + reply.json();
  while (!rest.empty()) {
    const ssize_t sent = ::send(socket_, rest.data(), rest.size(), MSG_NOSIGNAL);
    if (sent < 0 && !may_retry(errno)) return false;
    if (sent > 0) rest.remove_prefix(sent);
  }
  return true;
}

void ClientSocket::serve(const std::function<Reply(const Request&)>& answer) {
  RequestReader reader;
  std::string buffer(std::size_t{1} << 16U, '\0');
  try {
    while (true) {
      const ssize_t count = recv(socket_, buffer.data(), buffer.size(), 0);
      if (count == 0 || (count < 0 && !may_retry(errno))) return;
      if (count > 0) reader.add({buffer.data(), static_cast<std::size_t>(count)});
      while (const std::optional<Request> request = reader.next()) {
        if (!send(answer(*request))) return;
      }
    }
  } catch (const InputError& error) {
    if (send(Reply::failure(error.what()))) throw;
  }
}

}  // namespace wireloom::plcserver
