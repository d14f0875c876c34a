#pragma once

// gRPC, as calls that carry bytes. Its threads only move data; one thread of ours does the work.

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "wireloom/base/input_file.h"
#include "wireloom/base/monitor.h"

namespace wireloom::snn::server {

/// gRPC's status codes.
enum class Code : std::uint8_t {
  kOk = 0,
  kCancelled = 1,
  kInvalidArgument = 3,
  kResourceExhausted = 8,
  kAborted = 10,
  kUnimplemented = 12,
  kUnavailable = 14,
  kUnauthenticated = 16,
};

/// A call whose requests have all arrived. No method blocks.
class Call {
 public:
  virtual ~Call() = default;

  [[nodiscard]] virtual const std::string& method() const = 0;  ///< "/snn.Snn/Init"
  virtual std::vector<std::string> take_requests() = 0;

  virtual void send(std::vector<std::string> replies) = 0;

  /// The bytes that wait for the client to read.
  [[nodiscard]] virtual std::size_t backlog() const = 0;

  /// The client has left, or has been dropped.
  [[nodiscard]] virtual bool is_gone() const = 0;

  /// Ends the call after the replies. With kOk, a `cause` goes into the trailing metadata.
  virtual void finish(Code code, std::string cause) = 0;
};

struct ListenerOptions {
  std::string address = "127.0.0.1:50051";
  std::optional<std::string> certificate_file;
  std::optional<std::string> key_file;
  std::optional<std::string> token_file;
  bool insecure = false;
  double client_timeout_s = 60;  ///< A client that moves no data for this long is dropped.
  double max_request_mb = 1024;  ///< Of all calls together.
};

class Listener {
 public:
  /// Throws a UsageError for an address beyond loopback with neither TLS and a token nor
  /// `insecure`, and a SystemError if it cannot listen or the build has no gRPC. Without a token or
  /// `insecure` it serves only the sockets of its own user.
  static std::unique_ptr<Listener> open(const ListenerOptions& options, Monitor& monitor);

  /// Lets the last replies out, briefly, and ends all calls.
  virtual ~Listener() = default;

  /// With the port that the system chose, if 0 was asked for.
  [[nodiscard]] virtual std::string address() const = 0;

  /// The calls that have arrived since last time. It waits up to `seconds` for one, or for any
  /// other news of a client. It also drops clients that stall, so call it often.
  virtual std::vector<std::shared_ptr<Call>> poll(double seconds) = 0;
};

/// Whether HOST:PORT can be reached only from this machine. Throws a UsageError for another form.
bool is_loopback(std::string_view address);

/// The one line of a --token-file.
std::string read_token(InputFile file);

}  // namespace wireloom::snn::server
