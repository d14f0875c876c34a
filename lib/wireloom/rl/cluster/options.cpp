#include "wireloom/rl/cluster/options.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "wireloom/base/error.h"
#include "wireloom/base/numbers.h"
#include "wireloom/base/text.h"
#include "wireloom/comm/host_name.h"

namespace wireloom::rl::cluster {
namespace {

bool is_word(std::string_view text, std::string_view punctuation) {
  return !text.empty() && std::ranges::all_of(text, [&](char c) {
    return is_letter(c) || is_digit(c) || punctuation.find(c) != std::string_view::npos;
  });
}

Address parse_address(std::string_view text) {
  constexpr int kDefaultPort = 6379;
  constexpr std::size_t kLongestSocketPath = 107;
  if (text.starts_with('/') && text.size() <= kLongestSocketPath) return {std::string(text), 0};
  std::string_view host = text;
  std::optional<int> port = kDefaultPort;
  if (const std::size_t colon = text.rfind(':');
      colon != std::string_view::npos && !text.ends_with(']')) {
    host = text.substr(0, colon);
    port = parse_number<int>(text.substr(colon + 1));
  }
  const bool bracketed = host.starts_with('[') && host.ends_with(']');
  if (bracketed) host = host.substr(1, host.size() - 2);
  if (!is_word(host, bracketed ? ":.%" : ".-_") || !port || *port < 1 || *port > UINT16_MAX) {
    throw UsageError("expected HOST:PORT, [IPV6]:PORT or a socket's /PATH, found " +
                     quote_excerpt(text));
  }
  return {std::string(host), *port};
}

}  // namespace

std::string Address::text() const {
  if (port == 0) return printable(host);
  return host.find(':') == std::string::npos ? fmt::format("{}:{}", host, port)
                                             : fmt::format("[{}]:{}", host, port);
}

std::vector<Address> parse_addresses(std::string_view text) {
  if (text.find('@') != std::string_view::npos || text.find("://") != std::string_view::npos) {
    throw UsageError(
        "expected HOST:PORT, not a URL; a password goes in WIRELOOM_REDIS_PASSWORD or "
        "--password-file");
  }
  std::vector<Address> addresses;
  for (const std::string_view item : split(text, ',')) {
    addresses.push_back(parse_address(trim(item)));
  }
  return addresses;
}

std::string join(const std::vector<Address>& addresses) {
  std::string text;
  for (const Address& address : addresses)
    text.append(text.empty() ? "" : ",").append(address.text());
  return text;
}

void check_run_name(std::string_view name) {
  if (is_word(name, "._-/") && name.size() <= 100) return;
  throw UsageError("expected up to 100 letters, digits, '.', '_', '-' and '/', found " +
                   quote_excerpt(name));
}

std::string read_password(InputFile file) {
  constexpr std::size_t kLongest = 4096;
  const std::string_view start = file.peek(kLongest + 1);
  const std::string_view line = start.substr(0, start.find_first_of("\r\n"));
  if (line.empty()) throw InputError({file.name(), 1}, "expected a password, found an empty line");
  if (line.size() > kLongest) {
    throw InputError({file.name(), 1}, fmt::format("a password may have {} bytes", kLongest));
  }
  return std::string(line);
}

std::string process_name() { return fmt::format("{}:{}", comm::host_name(), getpid()); }

}  // namespace wireloom::rl::cluster
