#pragma once

#include <map>
#include <optional>
#include <string>

#include "wireloom/formats/chip_names.h"
#include "wireloom/formats/tcl/interpreter.h"

namespace wireloom::formats {

/// Runs files of OpenROAD's commands, which wireloom-settings(5) lists, on a chip that has been
/// read. Borrows the chip and the monitor.
class SettingsReader {
 public:
  SettingsReader(Chip& chip, FileOpener open, Monitor& monitor,
                 double max_seconds = TclInterpreter::kMaxSeconds)
      : chip_(chip), open_(std::move(open)), monitor_(monitor), max_seconds_(max_seconds) {}

  void read(InputFile file) { interpreter().run(std::move(file)); }

  /// Gives the macros their halos, which any file may have changed.
  void finish();

  /// Made on first use. A reader of SDC adds its own commands, since one file may hold both kinds.
  TclInterpreter& interpreter();

 private:
  void define_routing_commands();
  void define_placement_commands();
  void define_power_commands();

  /// A command without a result.
  void define(const std::string& name, std::function<void(const TclCall&)> action);

  [[nodiscard]] LayerId layer(const TclCall& call, std::string_view name) const;
  [[nodiscard]] chip::LayerRange layer_range(const TclCall& call, std::string_view text) const;
  [[nodiscard]] InstanceId instance(const TclCall& call, const std::string& name) const;
  void set_wire_rc(const TclCall& call);
  void make_tracks(const TclCall& call);
  void constrain_pins(const TclCall& call);
  void place_instance(const TclCall& call);
  void place_pin(const TclCall& call);
  void add_straps(const TclCall& call);

  Chip& chip_;
  FileOpener open_;
  Monitor& monitor_;
  double max_seconds_;
  std::optional<TclInterpreter> interpreter_;
  chip::Halo base_halo_;
  std::map<InstanceId, chip::Halo> halos_;
  std::map<InstanceId, bool> snaps_;  // To the tracks, which a later file may make.
  std::map<std::string, bool> is_macro_grid_;
  std::string last_grid_;
};

/// A length that a script gives in microns.
inline Length tcl_length(const TclCall& call, const std::string& text, double min_um = 0) {
  return from_um(call.number(text, min_um, kMaxLengthUm));
}

}  // namespace wireloom::formats
