#include "support/redis_server.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <netinet/in.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <random>
#include <stdexcept>
#include <thread>

#include "support/shell.h"
#include "wireloom/base/features.h"
#include "wireloom/base/monitor.h"
#include "wireloom/base/text.h"

namespace wireloom::testing {
namespace {

// Below the range that outgoing connections draw from, so that it stays free while a server is
// down.
int free_port() {
  std::random_device random;
  while (true) {
    const int port = 10'000 + static_cast<int>(random() % 20'000);
    const sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {}};
    const int probe = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    const bool free = bind(probe, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0;
    const int error = errno;
    close(probe);
    if (free) return port;
    if (error != EADDRINUSE) throw std::runtime_error("cannot bind to the loopback interface");
  }
}

const std::string& server_program() {
  static const std::string kProgram(
      trim(shell(TempDir(), "command -v redis-server || command -v valkey-server").out));
  return kProgram;
}

}  // namespace

bool eventually(const std::function<bool()>& condition) {
  for (const Stopwatch clock; clock.seconds() < 60;) {
    if (condition()) return true;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return false;
}

Background::Background(const TempDir& folder, const std::string& command) {
  capture_.write("log", "");
  const std::string line =
      shell_line(folder, "exec " + command) + " >>" + shell_quote(capture_.path("log")) + " 2>&1";
  pid_ = fork();
  if (pid_ < 0) throw std::runtime_error("cannot fork");
  if (pid_ > 0) return;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  execl("/bin/sh", "sh", "-c", line.c_str(), nullptr);
  _exit(127);
}

Background::~Background() {
  signal(SIGKILL);
  wait();
}

void Background::signal(int number) const {
  if (!status_) ::kill(pid_, number);
}

int Background::wait() {
  eventually([&] {
    int status = 0;
    if (!status_ && waitpid(pid_, &status, WNOHANG) == pid_) {
      status_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    }
    return status_.has_value();
  });
  return status_.value_or(-1);
}

bool Background::says(std::string_view text) const {
  return eventually([&] { return contains(log(), text); });
}

bool skip_without_redis() {
  if (WIRELOOM_HAVE_REDIS != 0 && !server_program().empty()) return false;
  return skip("needs libhiredis-dev and redis-server");
}

std::string redis_command() {
  return shell_quote(server_program()) + " --save '' --repl-diskless-sync-delay 0";
}

RedisServer::RedisServer(std::string flags, std::string password)
    : flags_(std::move(flags)),
      password_(std::move(password)),
      address_{"127.0.0.1", free_port()} {}

RedisServer& RedisServer::start() {
  process_.emplace(folder_,
                   fmt::format("{} --bind 127.0.0.1 --port {} --requirepass {} {}", redis_command(),
                               address_.port, shell_quote(password_), flags_));
  if (!process_->says("Ready to accept connections")) throw std::runtime_error(process_->log());
  return *this;
}

std::string RedisServer::replica_flags() const {
  return fmt::format("--replicaof 127.0.0.1 {} --masterauth {}", address_.port,
                     shell_quote(password_));
}

rl::cluster::RedisValue RedisServer::call(std::vector<std::string> words) const {
  rl::cluster::Redis redis("test server", address_, {"", password_, 60}, [] { return false; });
  return redis.call(std::move(words));
}

}  // namespace wireloom::testing
