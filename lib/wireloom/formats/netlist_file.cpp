#include "wireloom/formats/netlist_file.h"

#include <filesystem>

#include "wireloom/base/text.h"
#include "wireloom/formats/binary_graph.h"
#include "wireloom/formats/netlist_assembler.h"
#include "wireloom/formats/text_graph.h"

namespace wireloom::formats {
namespace {

void read_part(InputFile file, NetlistAssembler& assembler, NetlistFile& result) {
  assembler.begin_file(file.name());
  if (looks_like_binary_graph(file)) {
    result.attached = read_binary_graph(std::move(file), assembler);
  } else {
    result.attached = read_text_graph(std::move(file), assembler, result.header);
  }
}

void finish(NetlistAssembler& assembler, NetlistFile& result) {
  const std::vector<std::uint32_t>& start = assembler.listed_net_start();
  result.listed_pins = start.back();
  for (std::size_t net = 1; net < start.size(); ++net) {
    result.largest_listed_net =
        std::max<std::size_t>(result.largest_listed_net, start[net] - start[net - 1]);
  }
  assembler.finish(result.netlist, result.placement);
}

}  // namespace

NetlistFile read_netlist(InputFile file) {
  NetlistFile result;
  result.name = file.name();
  NetlistAssembler assembler;
  read_part(std::move(file), assembler, result);
  finish(assembler, result);
  return result;
}

NetlistFile read_netlist(const std::string& paths, Monitor& monitor) {
  std::error_code ignored;
  if (paths.find(',') == std::string::npos || std::filesystem::exists(paths, ignored)) {
    return read_netlist(InputFile(paths, monitor));
  }
  if (paths.find_first_not_of(',') == std::string::npos) throw UsageError("no netlist is named");
  NetlistFile result;
  result.name = paths;
  NetlistAssembler assembler;
  for (const std::string_view path : split(paths, ',')) {
    if (!path.empty()) read_part(InputFile(std::string(path), monitor), assembler, result);
  }
  finish(assembler, result);
  return result;
}

bool looks_like_netlist(InputFile& file) {
  if (looks_like_binary_graph(file)) return true;
  for (std::string_view line : split(file.peek(1 << 16), '\n')) {
    line = trim(line);
    if (line.empty() || line[0] == '#') continue;
    return line == "node" ||
           (line.starts_with("node") && trim(line.substr(4)).find_first_of("{:<") == 0);
  }
  return false;
}

}  // namespace wireloom::formats
