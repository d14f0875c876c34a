#include "wireloom/formats/binary_graph.h"

#include <fmt/format.h>
#include <google/protobuf/io/coded_stream.h>

#include <stdexcept>

#include "wireloom/base/text.h"
#include "wireloom/formats/graph.pb.h"
#include "wireloom/formats/netlist_file.h"
#include "wireloom/formats/node_attributes.h"

namespace wireloom::formats {
namespace {

using google::protobuf::io::CodedInputStream;
using google::protobuf::io::CodedOutputStream;

constexpr std::uint32_t kVarint = 0;
constexpr std::uint32_t kLengthDelimited = 2;
constexpr std::uint32_t kNodeTag = 1U << 3U | kLengthDelimited;
constexpr std::uint32_t kNameTag = 1U << 3U | kLengthDelimited;
// Far from the fields of TensorFlow's GraphDef.
constexpr std::uint32_t kPlacementTag = 1000U << 3U | kLengthDelimited;

void write_field(OutputFile& out, std::uint32_t tag, std::string_view bytes) {
  std::array<std::uint8_t, 15> prefix{};
  const std::uint8_t* stop = CodedOutputStream::WriteVarint64ToArray(
      bytes.size(), CodedOutputStream::WriteTagToArray(tag, prefix.data()));
  out.write({reinterpret_cast<const char*>(prefix.data()), reinterpret_cast<const char*>(stop)});
  out.write(bytes);
}

void add_node(const graph::Node& node, NetlistAssembler& assembler) {
  assembler.begin_node(0);
  assembler.set_name(node.name(), 0);
  for (const std::string& input : node.input()) assembler.add_input(input, 0);
  for (const graph::Attribute& entry : node.attr()) {
    const Attribute attribute = attribute_named(entry.key());
    const graph::Value& value = entry.value();
    if (value.has_f() || value.has_i()) {
      assembler.set_number(attribute, value.has_f() ? value.f() : static_cast<double>(value.i()),
                           0);
    } else {
      assembler.set_text(attribute, value.has_s() ? value.s() : value.placeholder(), 0);
    }
  }
  assembler.end_node();
}

// Gives the interface of for_each_graph_node() to a binary file.
struct NodeEncoder {
  void begin(std::string_view name) {
    node.Clear();
    node.set_name(name.data(), name.size());
  }
  void input(std::string_view name) { node.add_input(name.data(), name.size()); }
  void number(std::string_view key, double value) { add(key).set_f(static_cast<float>(value)); }
  void text(std::string_view key, std::string_view value) {
    add(key).set_placeholder(value.data(), value.size());
  }
  void end() {
    if (!node.SerializeToString(&bytes)) throw std::length_error("a node of over 2 GB");
    write_field(out, kNodeTag, bytes);
  }

  graph::Value& add(std::string_view key) {
    graph::Attribute& attribute = *node.add_attr();
    attribute.set_key(key.data(), key.size());
    return *attribute.mutable_value();
  }

  OutputFile& out;
  graph::Node node = {};
  std::string bytes = {};
};

}  // namespace

// A node's tag is also a newline, so look for the control byte that frames an attribute. A clock's
// many sinks may come before the first attribute, but then the node's length is not ASCII.
bool looks_like_binary_graph(InputFile& file) {
  const std::string_view start = file.peek(1 << 16);
  if (start.size() < 2 || start[0] != kNodeTag) return false;
  const auto continues_length = [](char c) { return static_cast<unsigned char>(c) >= 0x80; };
  const auto last = std::find_if_not(start.begin() + 1, start.end() - 1, continues_length);
  const bool long_node = last > start.begin() + 2 && last + 1 < start.end() && last[1] == kNameTag;
  return long_node || start.find('\x12') != std::string_view::npos;
}

std::optional<PlcFile> read_binary_graph(InputFile file, NetlistAssembler& assembler) {
  std::optional<PlcFile> attached;
  graph::Node node;
  std::string record;
  for (std::uint64_t position = 0;; position += record.size()) {
    constexpr std::size_t kLongestPrefix = 15;
    const std::string_view ahead = file.peek(kLongestPrefix);
    if (ahead.empty()) break;
    const auto fail = [&](std::string_view fault) {
      throw InputError({file.name()},
                       fmt::format("the binary netlist is {} at byte {}", fault, position));
    };
    CodedInputStream prefix(reinterpret_cast<const std::uint8_t*>(ahead.data()),
                            static_cast<int>(ahead.size()));
    const std::uint32_t tag = prefix.ReadTag();
    std::uint64_t length = 0;
    if (!prefix.ReadVarint64(&length)) fail("truncated");
    if (tag % 8 == kVarint) length = 0;
    if (tag < 8 || (tag % 8 != kVarint && tag % 8 != kLengthDelimited) || length > 1U << 30U) {
      fail("damaged");
    }
    const std::size_t skipped = prefix.CurrentPosition();
    if (file.peek(skipped + length).size() < skipped + length) fail("truncated");
    record.resize(skipped + length);
    file.read(record);
    if (tag == kPlacementTag) {
      attached = read_plc(InputFile::from_text(file.name(), record.substr(skipped)));
    }
    if (tag != kNodeTag) continue;
    if (!node.ParseFromArray(record.data() + skipped, static_cast<int>(length))) fail("damaged");
    add_node(node, assembler);
  }
  file.read_all();  // Reaching the end is what reports the hash.
  return attached;
}

void write_binary_netlist(OutputFile& out, const Design& design, const PlcNotes* attached) {
  NodeEncoder encoder{out};
  for_each_graph_node(design, encoder);
  if (attached == nullptr) return;
  OutputFile plc = OutputFile::in_memory();
  write_plc(plc, design, *attached);
  write_field(out, kPlacementTag, plc.text());
}

}  // namespace wireloom::formats
