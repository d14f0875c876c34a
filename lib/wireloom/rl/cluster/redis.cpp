#include "wireloom/rl/cluster/redis.h"

#include "wireloom/base/features.h"

#if WIRELOOM_HAVE_REDIS

#include <fmt/format.h>
#include <hiredis/hiredis.h>
#include <poll.h>
#include <sys/socket.h>

#include <cerrno>
#include <system_error>

#include "wireloom/base/monitor.h"
#include "wireloom/base/text.h"

namespace wireloom::rl::cluster {
namespace {

struct Free {
  void operator()(redisContext* context) const { redisFree(context); }
  void operator()(redisReply* reply) const { freeReplyObject(reply); }
  void operator()(char* command) const { redisFreeCommand(command); }
};

using RawReply = std::unique_ptr<redisReply, Free>;

std::string serialised(const RedisCommand& command) {
  std::vector<const char*> words;
  std::vector<std::size_t> sizes;
  for (const std::string& word : command.words) {
    words.push_back(word.data());
    sizes.push_back(word.size());
  }
  char* bytes = nullptr;
  const auto size =
      redisFormatCommandArgv(&bytes, static_cast<int>(words.size()), words.data(), sizes.data());
  if (size < 0) throw std::bad_alloc();
  const std::unique_ptr<char, Free> owner(bytes);
  return {bytes, static_cast<std::size_t>(size)};
}

std::string_view text_of(const redisReply& reply) {
  return reply.str == nullptr ? std::string_view() : std::string_view(reply.str, reply.len);
}

RedisValue to_value(const redisReply& reply) {
  RedisValue value{std::string(text_of(reply)), reply.integer, {}};
  for (std::size_t i = 0; i < reply.elements; ++i) {
    value.items.push_back(to_value(*reply.element[i]));
  }
  return value;
}

}  // namespace

// hiredis connects, formats and parses. The waiting and sending are ours, so that a call has a
// time-out, can be cancelled, and raises no SIGPIPE.
class Redis::Impl {
 public:
  Impl(std::string name, Address address, Access access, std::function<bool()> cancelled)
      : name_(std::move(name)),
        address_(std::move(address)),
        access_(std::move(access)),
        cancelled_(std::move(cancelled)) {}

  [[nodiscard]] const std::string& name() const { return name_; }

  std::vector<RedisValue> pipeline(std::span<const RedisCommand> commands, double blocking_s) {
    if (!context_) connect();
    const std::vector<RawReply> replies = exchange(commands, blocking_s);
    std::vector<RedisValue> values;
    for (std::size_t i = 0; i < replies.size(); ++i) {
      if (replies[i]->type == REDIS_REPLY_ERROR) refused(commands[i], text_of(*replies[i]));
      values.push_back(to_value(*replies[i]));
    }
    return values;
  }

 private:
  [[noreturn]] void drop(std::string_view why) {
    const std::string message = fmt::format("{}: {}", name_, why);  // `why` may be the context's.
    context_.reset();
    throw Outage(message);
  }

  [[noreturn]] void give_up(std::string_view why) {
    context_.reset();
    throw UsageError(fmt::format("{}: {}", name_, why));
  }

  void connect() {
    context_.reset(address_.port == 0 ? redisConnectUnixNonBlock(address_.host.c_str())
                                      : redisConnectNonBlock(address_.host.c_str(), address_.port));
    if (!context_) throw std::bad_alloc();
    if (context_->err != 0) drop(context_->errstr);
    if (access_.password.empty()) return;
    RedisCommand login{{"AUTH", access_.password}};
    if (!access_.user.empty()) login.words.insert(login.words.begin() + 1, access_.user);
    // The reply is never shown, as it may quote the password. Another error means that the server
    // wants none, or else comes back at the next command.
    const std::vector<RawReply> replies = exchange({&login, 1}, 0);
    if (text_of(*replies[0]).starts_with("WRONGPASS")) give_up("the password or user is wrong");
  }

  void refused(const RedisCommand& command, std::string_view error) {
    const std::string_view code = error.substr(0, error.find(' '));
    if (code == "OOM" || code == "MISCONF") {
      if (command.dispensable) return;
      throw Outage(name_ + (code == "OOM" ? ": it is full (raise its maxmemory)"
                                          : ": it cannot save to disk (start it with --save '')"));
    }
    if (code == "NOAUTH") {
      give_up("it wants a password: set WIRELOOM_REDIS_PASSWORD or give --password-file");
    }
    if (code == "DENIED") give_up("it serves other machines only if it has a password");
    if (code == "READONLY") give_up("it is a replica, from which only the policy can be read");
    if (code == "MOVED" || code == "CLUSTERDOWN" || code == "CROSSSLOT") {
      give_up("it is part of a Redis Cluster; give separate servers");
    }
    const std::string why =
        fmt::format("{} was refused: {}", command.words[0], printable(error.substr(0, 100)));
    if (code == "NOPERM" || code == "WRONGTYPE") give_up(why);
    if (error.starts_with("ERR wrong number") || error.starts_with("ERR unknown command")) {
      give_up(fmt::format("it lacks {} as of Redis 6.2", command.words[0]));
    }
    drop(why);
  }

  // The limit is on silence, so that a large policy may take its time over a slow link.
  void wait_for(short events, double limit_s) {
    const Stopwatch clock;
    constexpr int kSliceMs = 100;
    pollfd socket{context_->fd, events, 0};
    while (poll(&socket, 1, kSliceMs) <= 0) {
      if (cancelled_()) drop("the call was cancelled");
      if (clock.seconds() > limit_s) drop(fmt::format("no answer in {:g} s", access_.timeout_s));
    }
  }

  std::vector<RawReply> exchange(std::span<const RedisCommand> commands, double blocking_s) {
    const double limit_s = access_.timeout_s + blocking_s;
    std::string bytes;
    for (const RedisCommand& command : commands) bytes += serialised(command);
    for (std::string_view rest = bytes; !rest.empty();) {
      const ssize_t sent = send(context_->fd, rest.data(), rest.size(), MSG_NOSIGNAL);
      if (sent >= 0) {
        rest.remove_prefix(sent);
      } else if (errno == EAGAIN || errno == EINTR) {
        wait_for(POLLOUT, limit_s);
      } else {
        // A server that turns a client away writes why before it closes.
        if (errno != EPIPE) drop(std::generic_category().message(errno));
        break;
      }
    }
    std::vector<RawReply> replies;
    while (replies.size() < commands.size()) {
      void* reply = nullptr;
      if (redisGetReplyFromReader(context_.get(), &reply) != REDIS_OK) {
        drop("it does not speak Redis's protocol");
      }
      if (reply != nullptr) {
        const redisReply& last = *replies.emplace_back(static_cast<redisReply*>(reply));
        if (last.type == REDIS_REPLY_ERROR &&
            text_of(last).starts_with("ERR max number of clients")) {
          drop("it has its max number of clients (raise its maxclients)");
        }
        continue;
      }
      wait_for(POLLIN, limit_s);
      if (redisBufferRead(context_.get()) != REDIS_OK) drop(context_->errstr);
    }
    return replies;
  }

  std::string name_;
  Address address_;
  Access access_;
  std::function<bool()> cancelled_;
  std::unique_ptr<redisContext, Free> context_;
};

}  // namespace wireloom::rl::cluster

#else

namespace wireloom::rl::cluster {

class Redis::Impl {
 public:
  Impl(std::string name, const Address&, const Access&, const std::function<bool()>&)
      : name_(std::move(name)) {
    refuse();
  }

  [[nodiscard]] const std::string& name() const { return name_; }
  std::vector<RedisValue> pipeline(std::span<const RedisCommand>, double) const { refuse(); }

 private:
  [[noreturn]] void refuse() const {
    throw UsageError(name_ + ": this build has no Redis; install libhiredis-dev and build again");
  }

  std::string name_;
};

}  // namespace wireloom::rl::cluster

#endif

namespace wireloom::rl::cluster {

Redis::Redis(std::string_view role, Address address, Access access,
             std::function<bool()> cancelled) {
  std::string name = std::string(role) + " " + address.text();
  impl_ = std::make_unique<Impl>(std::move(name), std::move(address), std::move(access),
                                 std::move(cancelled));
}

Redis::Redis(Redis&&) noexcept = default;
Redis::~Redis() = default;

const std::string& Redis::name() const { return impl_->name(); }

std::vector<RedisValue> Redis::pipeline(std::span<const RedisCommand> commands, double blocking_s) {
  return impl_->pipeline(commands, blocking_s);
}

}  // namespace wireloom::rl::cluster
