#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <vector>

#include "support/files.h"
#include "wireloom/formats/lefdef/def.h"
#include "wireloom/formats/lefdef/lef.h"

namespace wireloom::testing {

struct Warnings : Monitor {
  void warn(std::string_view message) override { lines.emplace_back(message); }
  std::vector<std::string> lines;
};

inline std::string flow_text(const std::string& name) {
  return read_file(testdata("flow/" + name));
}

inline formats::Chip chip_with_library() {
  formats::Chip chip;
  for (const std::string name : {"cells.lef", "tech.lef"}) {
    formats::read_lef(InputFile(testdata("flow/" + name)), chip.library);
  }
  return chip;
}

inline std::string replaced(std::string text, std::string_view old_part,
                            std::string_view new_part) {
  for (std::size_t at = text.find(old_part); at != std::string::npos;
       at = text.find(old_part, at + new_part.size())) {
    text.replace(at, old_part.size(), new_part);
  }
  return text;
}

/// "a.Z b.A port; ...": the nets of two pins or more, sorted within and among themselves.
inline std::string nets_text(const formats::Chip& chip) {
  const auto joined = [](std::vector<std::string> parts, std::string_view separator) {
    std::sort(parts.begin(), parts.end());
    std::string text;
    for (const std::string& part : parts) (text += text.empty() ? "" : separator) += part;
    return text;
  };
  std::vector<std::string> nets;
  for (NetId net = 0; net < chip.nets.count(); ++net) {
    std::vector<std::string> pins;
    for (const formats::Connection c : chip.nets[net]) {
      pins.push_back(c.is_port() ? std::string(chip.port_names[c.pin])
                                 : fmt::format("{}.{}", chip.instance_names[c.instance],
                                               chip.library.pin_names[c.pin]));
    }
    if (pins.size() > 1) nets.push_back(joined(pins, " "));
  }
  return joined(nets, "; ");
}

}  // namespace wireloom::testing
