#include "wireloom/base/numbers.h"
#include "wireloom/base/text.h"
#include "wireloom/formats/netlist_file.h"
#include "wireloom/formats/node_attributes.h"

namespace wireloom::formats {
namespace {

// Gives the interface of for_each_graph_node() to a text file.
struct NodePrinter {
  void begin(std::string_view name) {
    node = "node {\n  name: ";
    quoted_line(name);
  }
  void input(std::string_view name) {
    node += "  input: ";
    quoted_line(name);
  }
  void number(std::string_view key, double value) {
    open_attribute(key);
    node += "f: ";
    append_decimal(node, value);
    node += "\n    }\n  }\n";
  }
  void text(std::string_view key, std::string_view value) {
    open_attribute(key);
    node += "placeholder: ";
    quoted_line(value);
    node += "    }\n  }\n";
  }
  void end() {
    node += "}\n";
    out.write(node);
  }

  void open_attribute(std::string_view key) {
    node += "  attr {\n    key: \"";
    node += key;
    node += "\"\n    value {\n      ";
  }

  void quoted_line(std::string_view value) {
    const auto special = [](char c) { return c < ' ' || c > '~' || c == '"' || c == '\\'; };
    node += '"';
    for (auto at = value.begin(); at != value.end(); ++at) {
      const auto stop = std::find_if(at, value.end(), special);
      node.append(at, stop);
      at = stop;
      if (at == value.end()) break;
      node += *at == '"' || *at == '\\' ? fmt::format("\\{}", *at)
                                        : fmt::format("\\{:03o}", static_cast<unsigned char>(*at));
    }
    node += "\"\n";
  }

  OutputFile& out;
  std::string node = {};
};

}  // namespace

void write_netlist(OutputFile& out, const Design& design, std::span<const std::string> comments) {
  const Size canvas = design.settings.canvas_um;
  out.print("# FP bbox: {{0.0 0.0}} {{{} {}}}\n", format_decimal(canvas.width, 1),
            format_decimal(canvas.height, 1));
  out.write(origin_line(design.settings));
  for (const std::string& comment : comments) out.print("# {}\n", printable(comment));
  NodePrinter printer{out};
  for_each_graph_node(design, printer);
}

}  // namespace wireloom::formats
