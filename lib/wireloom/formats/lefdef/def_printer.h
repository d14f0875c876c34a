#pragma once

#include <string>
#include <vector>

#include "wireloom/formats/lefdef/def.h"

namespace wireloom::formats {

/// The entries of a DEF, for a new file or for one that is rewritten. Borrows its arguments.
class DefPrinter {
 public:
  DefPrinter(const Chip& chip, const Poses& poses, const DefText& text);

  [[nodiscard]] std::int64_t units(Length length) const;
  [[nodiscard]] std::string point(Xy at) const;
  [[nodiscard]] std::string corners(const Rect& rect) const;

  [[nodiscard]] std::string instance_name(InstanceId id) const;
  [[nodiscard]] std::string pose(InstanceId id) const;
  [[nodiscard]] std::string component(InstanceId id) const;

  [[nodiscard]] std::string port_name(PortId id) const;
  [[nodiscard]] std::string net_of_port(PortId id) const;

  /// The options that give its shapes and position, after a blank.
  [[nodiscard]] std::string port_geometry(PortId id) const;

  /// A line for each port and supply pin that the text lacks.
  [[nodiscard]] std::vector<std::string> new_pins() const;

  /// The whole section, without the end of its last line.
  void print_nets(OutputFile& out) const;

  [[nodiscard]] std::string_view newline() const { return text_.crlf ? "\r\n" : "\n"; }

 private:
  void append_connections(std::string& line, std::span<const Connection> connections) const;

  const Chip& chip_;
  const Poses& poses_;
  const DefText& text_;
  std::vector<std::string_view> net_of_port_;
};

}  // namespace wireloom::formats
