#pragma once

#include <optional>
#include <string>
#include <vector>

#include "wireloom/chip/constraints.h"
#include "wireloom/formats/chip_names.h"
#include "wireloom/formats/tcl/interpreter.h"

namespace wireloom::formats {

/// A member of one of SDC's collections.
struct SdcObject {
  enum class Kind : std::uint8_t { kClock, kPort, kInstance, kPin, kNet, kCell, kCellPin, kDesign };

  Kind kind = Kind::kDesign;
  std::uint32_t id = 0;   ///< Of a pin, its instance or Liberty cell.
  std::uint32_t pin = 0;  ///< Into Library::pins, or into Cell::pins.

  static SdcObject of(Connection c) {
    return c.is_port() ? SdcObject{Kind::kPort, c.pin} : SdcObject{Kind::kPin, c.instance, c.pin};
  }

  /// The word that stands for it in a script. A name would not do: a port and its clock share one.
  [[nodiscard]] std::string handle() const;
  auto operator<=>(const SdcObject&) const = default;
};

/// Finds the objects that a script names. Borrows all its arguments.
class SdcObjects {
 public:
  using Kind = SdcObject::Kind;
  using List = std::vector<SdcObject>;
  using Matcher = std::function<bool(std::string_view name)>;

  SdcObjects(const Chip& chip, const chip::Liberty& liberty, const std::vector<chip::Clock>& clocks,
             Monitor& monitor)
      : chip_(chip), liberty_(liberty), clocks_(clocks), monitor_(monitor) {}

  /// Handles, patterns and lists of them. A pattern means the first of `kinds` that it matches,
  /// and gets a warning if there is none. A handle of another kind is refused.
  List resolve(const TclCall& call, const std::string& text, std::initializer_list<Kind> kinds);

  /// The same for handles of any kind.
  List collection(const TclCall& call, const std::string& text);

  /// The words of nested lists.
  static std::vector<std::string> words(const TclCall& call, const std::string& text);

  [[nodiscard]] std::optional<SdcObject> from_handle(std::string_view word) const;

  /// A bus stands for its bits.
  List find(Kind kind, const std::string& pattern);
  [[nodiscard]] List find_if(Kind kind, const Matcher& matches) const;
  void warn_unmatched(const TclCall& call, std::string_view pattern) const;

  [[nodiscard]] std::string name(SdcObject object) const;
  [[nodiscard]] std::string property(const TclCall& call, SdcObject object,
                                     std::string_view key) const;

  /// A pin or port itself, or those of an instance or a net.
  [[nodiscard]] std::vector<Connection> pins(SdcObject object) const;
  std::optional<NetId> net_of(Connection connection);

  /// Null if no library has it.
  [[nodiscard]] const chip::Cell* cell_of(InstanceId instance) const {
    return liberty_.find(chip_.library.master_name(chip_.masters[instance]));
  }

 private:
  [[nodiscard]] std::uint32_t count(Kind kind) const;
  [[nodiscard]] List pins_of(SdcObject owner) const;
  List find_whole(Kind kind, const std::string& pattern);
  const std::vector<std::pair<std::string, std::uint32_t>>& sorted_names(Kind kind);

  const Chip& chip_;
  const chip::Liberty& liberty_;
  const std::vector<chip::Clock>& clocks_;
  Monitor& monitor_;

  // Made on first use.
  std::map<Kind, std::vector<std::pair<std::string, std::uint32_t>>> sorted_names_;
  std::vector<std::pair<Connection, NetId>> nets_;
};

}  // namespace wireloom::formats
