#include "view/browser.h"

#include <fmt/format.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <stdexcept>

#include "support/shell.h"
#include "wireloom/base/text.h"

namespace wireloom::testing {
namespace {

constexpr int kPatienceMs = 120'000;

std::string find_browser() {
  const TempDir folder;
  return std::string(
      trim(shell(folder, "type -P chromium-headless-shell || type -P chromium").out));
}

}  // namespace

bool skip_without_browser() {
  if (!find_browser().empty()) return false;
  return skip("this needs chromium-headless-shell or chromium");
}

Browser::Browser(const std::string& html_path) {
  // Chromium refuses to start as root with its sandbox, and the page is our own.
  const std::string command = fmt::format(
      "cd {} && HOME=$PWD exec {} --headless --no-sandbox --disable-gpu --disable-dev-shm-usage "
      "--disable-background-networking --disable-component-update --no-proxy-server "
      "--host-resolver-rules='MAP * ~NOTFOUND' --user-data-dir=data --remote-debugging-pipe "
      "3<&0 4<&0 </dev/null >log 2>&1",
      shell_quote(profile_.path()), shell_quote(find_browser()));
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw std::runtime_error("cannot make a channel to the browser");
  }
  process_ = fork();
  if (process_ == 0) {
    setpgid(0, 0);
    dup2(ends[1], STDIN_FILENO);
    execl("/bin/sh", "sh", "-c", command.c_str(), nullptr);
    _exit(127);
  }
  ::close(ends[1]);
  channel_ = ends[0];
  try {
    open(html_path);
  } catch (...) {
    close();
    throw;
  }
}

Browser::~Browser() { close(); }

void Browser::close() {
  ::close(channel_);
  if (process_ <= 0) return;
  kill(-process_, SIGKILL);  // The group that the constructor made.
  waitpid(process_, nullptr, 0);
}

void Browser::open(const std::string& html_path) {
  const Json target = call("Target.createTarget", Json::object({{"url", "about:blank"}}));
  session_ = *call("Target.attachToTarget",
                   Json::object({{"targetId", target["targetId"]}, {"flatten", true}}))["sessionId"]
                  .text();
  call("Emulation.setDeviceMetricsOverride",
       Json::object(
           {{"width", 1200}, {"height", 800}, {"deviceScaleFactor", 1}, {"mobile", false}}));
  for (const char* method : {"Runtime.enable", "Log.enable"}) call(method, Json::object());
  call("Page.navigate", Json::object({{"url", "file://" + html_path}}));
  evaluate("document.readyState == 'complete' || new Promise(done => onload = () => done())");
  await_frame();
}

// Messages end in a zero byte.
Json Browser::receive() {
  std::size_t end = 0;
  while ((end = unread_.find('\0')) == std::string::npos) {
    std::array<char, 1 << 16> buffer{};
    pollfd ready{channel_, POLLIN, 0};
    const ssize_t count =
        poll(&ready, 1, kPatienceMs) > 0 ? read(channel_, buffer.data(), buffer.size()) : 0;
    if (count <= 0) throw std::runtime_error("the browser fell silent: " + profile_.read("log"));
    unread_.append(buffer.data(), count);
  }
  Json message = Json::parse(std::string_view(unread_).substr(0, end), {"the browser", 1});
  unread_.erase(0, end + 1);
  return message;
}

Json Browser::call(std::string_view method, const Json& parameters) {
  Json request = Json::object({{"id", ++last_id_}, {"method", method}, {"params", parameters}});
  if (!session_.empty()) request.set("sessionId", session_);
  const std::string bytes = request.dump() + '\0';
  send(channel_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
  for (;;) {
    const Json message = receive();
    if (message["method"] == "Runtime.exceptionThrown" || !message["error"].is_null() ||
        message["params"]["entry"]["level"] == "error" ||
        !message["result"]["exceptionDetails"].is_null()) {
      throw std::runtime_error(fmt::format("{} led to {}", request.dump(), message.dump()));
    }
    if (message["id"] == last_id_) return message["result"];
  }
}

Json Browser::evaluate(std::string_view expression) {
  return call("Runtime.evaluate", Json::object({{"expression", expression},
                                                {"awaitPromise", true},
                                                {"returnByValue", true}}))["result"]["value"];
}

void Browser::await_frame() {
  for (int frame = 0; frame < 3; ++frame) evaluate("new Promise(requestAnimationFrame)");
}

std::string Browser::text(std::string_view selector) {
  return *evaluate(fmt::format("document.querySelector({}).innerText", Json(selector).dump()))
              .text();
}

Point Browser::centre(std::string_view selector) {
  const Json box = evaluate(fmt::format(
      "document.querySelector({}).getBoundingClientRect().toJSON()", Json(selector).dump()));
  return Box{*box["left"].number(), *box["top"].number(), *box["right"].number(),
             *box["bottom"].number()}
      .centre();
}

void Browser::mouse(std::string_view type, Point at, Json details) {
  call("Input.dispatchMouseEvent", details.set("type", type).set("x", at.x).set("y", at.y));
}

void Browser::hover(Point at) { mouse("mouseMoved", at); }

void Browser::drag(Point from, Point to) {
  const Json left = Json::object({{"button", "left"}, {"clickCount", 1}});
  hover(from);
  mouse("mousePressed", from, left);
  if (from != to) mouse("mouseMoved", to, left);
  mouse("mouseReleased", to, left);
  await_frame();
}

void Browser::scroll(Point at, double pixels) {
  hover(at);
  mouse("mouseWheel", at, Json::object({{"deltaX", 0}, {"deltaY", pixels}}));
  await_frame();
}

void Browser::type(std::string_view letters) {
  for (std::size_t i = 0; i < letters.size(); ++i) press(letters.substr(i, 1));
}

void Browser::press(std::string_view key) {
  Json event = Json::object({{"key", key}, {"text", key.size() == 1 ? key : ""}});
  for (const char* type : {"keyDown", "keyUp"})
    call("Input.dispatchKeyEvent", event.set("type", type));
  await_frame();
}

std::string Browser::colour(Point at) {
  return *evaluate(fmt::format(R"js({{
    const canvas = document.elementFromPoint({0}, {1}), box = canvas.getBoundingClientRect();
    const {{ data }} = canvas.getContext("2d").getImageData({0} - box.left, {1} - box.top, 1, 1);
    "#" + (1 << 24 | data[0] << 16 | data[1] << 8 | data[2]).toString(16).slice(1);
  }})js",
                               at.x, at.y))
              .text();
}

}  // namespace wireloom::testing
