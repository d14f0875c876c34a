#pragma once

#include <functional>
#include <string>

#include "wireloom/plcserver/messages.h"

namespace wireloom::plcserver {

/// The one connection to the client, which listens on a Unix socket.
class ClientSocket {
 public:
  explicit ClientSocket(const std::string& path);
  ClientSocket(const ClientSocket&) = delete;
  ClientSocket& operator=(const ClientSocket&) = delete;
  ~ClientSocket();

  /// Answers requests until the client closes its end. After bytes that cannot be JSON it sends a
  /// failure and throws an InputError.
  void serve(const std::function<Json(const Json&)>& answer);

 private:
  [[nodiscard]] std::size_t receive(std::span<char> buffer, bool may_wait) const;
  [[nodiscard]] bool send(const Json& reply) const;

  int socket_ = -1;
};

}  // namespace wireloom::plcserver
