#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <array>
#include <future>

#include "plcserver/conversation.h"
#include "support/shell.h"
#include "wireloom/base/text.h"

namespace wireloom::testing {
namespace {

// Starts plc-serve as Circuit Training's client does, in testdata/cost-cases.
class Client {
 public:
  explicit Client(const std::string& flags) : listener_(socket(AF_UNIX, kType, 0)) {
    sockaddr_un address{};
    address.sun_family = AF_UNIX;
    dir_.path("socket").copy(address.sun_path, sizeof address.sun_path - 1);
    REQUIRE(bind(listener_, reinterpret_cast<sockaddr*>(&address), sizeof address) == 0);
    REQUIRE(listen(listener_, 1) == 0);
    const timeval patience = {60, 0};
    setsockopt(listener_, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    server_ = std::async(std::launch::async, [this, flags] {
      return shell(dir_,
                   "cd \"$TESTDATA\"/cost-cases && \"$BUILD\"/compat/plc_wrapper_main --uid= "
                   "--gid= --pipe_address=" +
                       shell_quote(dir_.path("socket")) + " " + flags);
    });
    socket_ =
        static_cast<int>(TEMP_FAILURE_RETRY(accept4(listener_, nullptr, nullptr, SOCK_CLOEXEC)));
    REQUIRE(socket_ >= 0);
    setsockopt(socket_, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
  }
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;
  ~Client() {
    close(socket_);
    close(listener_);
  }

  [[nodiscard]] Json ask(std::string_view request) const {
    REQUIRE(send(socket_, request.data(), request.size(), MSG_NOSIGNAL) > 0);
    std::array<char, 4096> reply{};
    const ssize_t count = TEMP_FAILURE_RETRY(recv(socket_, reply.data(), reply.size(), 0));
    REQUIRE(count > 0);
    return Json::parse({reply.data(), static_cast<std::size_t>(count)}, {"reply"});
  }

  Outcome hang_up() {
    shutdown(socket_, SHUT_RDWR);
    return server_.get();
  }

 private:
  static constexpr int kType = SOCK_STREAM | SOCK_CLOEXEC;

  TempDir dir_;
  int listener_;
  int socket_ = -1;
  std::future<Outcome> server_;
};

constexpr std::string_view kCount = R"({"name": "NumNodes", "args": []})";

TEST_CASE("plc-serve holds the reference dialogue") {
  Client client(
      "--netlist_file=worked_example/netlist.pb.txt --macro_macro_x_spacing=0.0 "
      "--macro_macro_y_spacing=0.0");
  const std::string dialogue = read_file(testdata("cost-cases/protocol-dialogue.jsonl"));
  int turns = 0;
  for (const std::string_view line : split(trim(dialogue), '\n')) {
    const Json turn = Json::parse(line, {"dialogue", ++turns});
    const Json reply = client.ask(turn["request"].dump());
    CHECK_MESSAGE(same_reply(reply, turn["reply"]), (std::string(line) + " got " + reply.dump()));
  }
  CHECK(turns > 80);
  const Outcome end = client.hang_up();
  CHECK(end.status == 0);
  CHECK(end.out + end.err == "");
}

TEST_CASE("plc-serve connects even if it cannot load and tells each caller why") {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"--netlist_file=absent.pb.txt", "absent.pb.txt"},
      {"--netlist_file=expected.tsv", "expected.tsv:1"},
      {"--netlist_file= --macro_macro_x_spacing=0", "--netlist-file is missing"},
      {"--netlist_file=two_cells/netlist.pb.txt --macro_macro_y_spacing=None", "y-spacing"}};
  for (const auto& [flags, cause] : cases) {
    Client client(flags);
    for (int call = 0; call < 2; ++call) {
      CHECK(contains(client.ask(kCount)["message"].text().value_or(""), cause));
    }
    const Outcome end = client.hang_up();
    CHECK(end.status == 2);
    CHECK(contains(end.err, cause));
  }
}

TEST_CASE("plc-serve ends after bytes that are not JSON") {
  for (const char* bytes : {"hello", R"({"name": oops)", "{]", "[1]"}) {
    Client client("--netlist_file=worked_example/netlist.pb.txt");
    CHECK(client.ask(R"({"name": 3})")["ok"] == Json(false));
    CHECK(client.ask(kCount) == Json(7));
    CHECK(client.ask(bytes)["ok"] == Json(false));
    CHECK(client.hang_up().status == 2);
  }
  CHECK(shell(TempDir(), "plc-serve --pipe-address nobody").status == 3);
}

plcserver::RequestReader reader_of(std::string_view stream, std::size_t piece) {
  return plcserver::RequestReader([stream, piece](std::span<char> buffer, bool) mutable {
    const std::size_t count = stream.copy(buffer.data(), piece);
    stream.remove_prefix(count);
    return count;
  });
}

TEST_CASE("requests may be cut anywhere") {
  const std::string stream =
      R"({"name": "A}\\", "args": ["\"{", -1.5e3, [true, null], "\ud83d\ude00"]} )"
      "{\"args\": [\"\xC3\xA9\"], \"name\": \"B\"}\n"
      R"({"name": "C", "args": [-Infinity, NaN]})";
  for (std::size_t piece = 1; piece <= stream.size(); ++piece) {
    plcserver::RequestReader reader = reader_of(stream, piece);
    const Json first = reader.next().value();
    CHECK(first["name"] == Json("A}\\"));
    CHECK(first["args"].items().at(1) == Json(-1500));
    CHECK(reader.next().value()["args"] == Json::array({"\xC3\xA9"}));
    CHECK_THROWS_WITH_AS(reader.next(), doctest::Contains("NaN"), UsageError);
    CHECK_FALSE(reader.next());
  }
  CHECK_THROWS_AS(reader_of(R"({"args": )" + std::string(1000, '['), 2000).next(), InputError);
}

TEST_CASE("plc-serve carries on after a value that Python writes and JSON lacks") {
  Client client("--netlist_file=worked_example/netlist.pb.txt");
  for (const std::string value : {"NaN", "-Infinity", "1e999", R"("\udc00")"}) {
    CAPTURE(value);
    const std::string request = R"({"name": "GetNodeName", "args": [)" + value;
    CHECK(client.ask(request + "]}")["ok"] == Json(false));
    CHECK(client.ask(request + std::string(100'000, ' ') + "]}")["ok"] == Json(false));
    CHECK(client.ask(kCount) == Json(7));
  }
  CHECK(client.hang_up().status == 0);
}

}  // namespace
}  // namespace wireloom::testing
