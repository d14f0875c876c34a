#pragma once

#include "wireloom/formats/tcl/sdc_objects.h"

namespace wireloom::formats {

/// Adds the commands of SDC, which wireloom-timing(5) lists, to an interpreter. Borrows all its
/// arguments, and must last while the interpreter runs.
class SdcReader {
 public:
  enum class Purpose : std::uint8_t {
    kTiming,
    kSettings,  ///< Only the other commands of the file count, so ours neither warn nor fail.
  };

  SdcReader(TclInterpreter& tcl, const Chip& chip, const chip::Liberty& liberty, Purpose purpose,
            Monitor& monitor);
  SdcReader(const SdcReader&) = delete;
  SdcReader& operator=(const SdcReader&) = delete;

  chip::Constraints finish() { return std::move(constraints_); }

 private:
  using Kind = SdcObject::Kind;
  using List = SdcObjects::List;
  using Action = void (SdcReader::*)(const TclCall&);

  void define(const std::string& name, const std::function<void(const TclCall&)>& action);
  void define_query(const std::string& name, const std::function<List(const TclCall&)>& query);
  void warn(const TclCall& call, std::string_view message) const;

  [[nodiscard]] double time_ns(const TclCall& call, const std::string& text,
                               double min = -1e9) const;

  /// Both, unless just one of -rise and -fall is given.
  static chip::EdgeSet edges(const TclOptions& options);

  /// Whether the command applies to `own`: it is given, or its `other` is not.
  static bool applies(const TclOptions& options, std::string_view own, std::string_view other) {
    return options.has(own) || !options.has(other);
  }

  std::vector<Connection> pins_or_ports(const TclCall& call, const std::string& text);
  std::vector<chip::PortConstraints*> ports(const TclCall& call, const std::string& text);
  chip::ClockId one_clock(const TclCall& call, const std::string& text);

  // sdc.cpp
  void define_other_commands();
  void set_units(const TclCall& call);
  void set_timing_derate(const TclCall& call);
  void set_case_analysis(const TclCall& call);
  void set_disable_timing(const TclCall& call);

  // sdc_queries.cpp
  void define_queries();
  void define_collection_commands();
  List get(const TclCall& call, Kind kind);
  List get_by_pattern(const TclCall& call, const TclOptions& options, Kind kind,
                      const std::string& pattern);
  List related(const TclCall& call, Kind kind, const std::string& text);
  List filtered(const TclCall& call, List objects, std::string_view filter);
  List all_ports(const TclCall& call, Direction unwanted);
  List all_registers(const TclCall& call);

  // sdc_clocks.cpp
  void add_clock(const TclCall& call, const TclOptions& options, chip::Clock clock);
  void create_clock(const TclCall& call);
  void create_generated_clock(const TclCall& call);
  void set_clock_latency(const TclCall& call);
  void set_clock_transition(const TclCall& call);
  void set_clock_uncertainty(const TclCall& call);
  void set_clock_groups(const TclCall& call);
  void set_clock_gating_check(const TclCall& call);

  // sdc_ports.cpp
  void set_port_delay(const TclCall& call, bool is_input);
  void set_load(const TclCall& call);
  void set_input_transition(const TclCall& call);
  void set_driving_cell(const TclCall& call);

  // sdc_exceptions.cpp
  chip::PathPoints path_points(const TclCall& call, const std::string& key,
                               const std::string& text);
  void add_exception(const TclCall& call, chip::PathException::Kind kind);

  TclInterpreter& tcl_;
  const Chip& chip_;
  const chip::Liberty& liberty_;
  Purpose purpose_;
  Monitor& monitor_;
  chip::Units units_;
  chip::Constraints constraints_;
  SdcObjects objects_;
};

}  // namespace wireloom::formats
