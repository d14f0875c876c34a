#pragma once

#include <doctest/doctest.h>

#include <cmath>
#include <string>

#include "support/files.h"
#include "wireloom/base/json.h"
#include "wireloom/plcserver/methods.h"

namespace wireloom::testing {

/// Numbers may differ by rounding, and messages in any way.
inline bool same_reply(const Json& a, const Json& b) {
  if (a.number() && b.number()) return std::abs(*a.number() - *b.number()) < 1e-9;
  if (a.keys() != b.keys()) return false;
  if (!a.keys().empty()) return a["ok"] == b["ok"] && same_reply(a["items"], b["items"]);
  const std::vector<Json> ours = a.items();
  const std::vector<Json> theirs = b.items();
  if (ours.empty()) return a == b;
  return std::equal(ours.begin(), ours.end(), theirs.begin(), theirs.end(), same_reply);
}

/// Calls a session as the client would, without the socket.
class Conversation {
 public:
  explicit Conversation(const std::string& netlist)
      : session_(formats::read_netlist(netlist), netlist) {}

  /// `arguments` is JSON without the brackets.
  std::string text(const std::string& method, const std::string& arguments = "") {
    const std::string request = R"({"name": ")" + method + R"(", "args": [)" + arguments + "]}";
    return plcserver::answer(session_, Json::parse(request, {"request"})).dump(-1, true);
  }

  Json ask(const std::string& method, const std::string& arguments = "") {
    return Json::parse(text(method, arguments), {"reply"});
  }

  double number(const std::string& method, const std::string& arguments = "") {
    return ask(method, arguments).number().value_or(NAN);
  }

  void tell(const std::string& method, const std::string& arguments = "") {
    const Json reply = ask(method, arguments);
    REQUIRE_MESSAGE(reply["ok"] != Json(false), (method + ": " + reply.dump()));
  }

  /// Empty if the call succeeds.
  std::string refusal(const std::string& method, const std::string& arguments = "") {
    return ask(method, arguments)["message"].text().value_or("");
  }

  plcserver::Session& session() { return session_; }

 private:
  plcserver::Session session_;
};

}  // namespace wireloom::testing
