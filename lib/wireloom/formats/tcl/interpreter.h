#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "wireloom/base/input_file.h"
#include "wireloom/base/monitor.h"

namespace wireloom::formats {

/// One call of a command that we define.
struct TclCall {
  std::string command;
  std::vector<std::string> words;
  Location where;  ///< Of the outermost command that it is part of.

  /// Throws an InputError.
  [[noreturn]] void fail(std::string_view message) const;

  /// The elements of a Tcl list.
  [[nodiscard]] std::vector<std::string> list(const std::string& text) const;

  [[nodiscard]] double number(const std::string& text, double min, double max) const;
};

/// A call's words, sorted into options and the rest. It refuses an option that is not listed.
class TclOptions {
 public:
  /// `keys` take a value, and `flags` do not. Borrows `call`.
  TclOptions(const TclCall& call, std::initializer_list<std::string_view> keys,
             std::initializer_list<std::string_view> flags = {});

  [[nodiscard]] bool has(std::string_view option) const { return values_.contains(option); }

  /// The last one. Fails if there is none.
  [[nodiscard]] const std::string& operator[](std::string_view key) const;

  [[nodiscard]] std::vector<std::string> all(std::string_view key) const;

  /// The words that are no options. Fails unless there are from `least` to `most`.
  [[nodiscard]] const std::vector<std::string>& rest(std::size_t least, std::size_t most) const;

 private:
  const TclCall& call_;
  std::multimap<std::string, std::string, std::less<>> values_;
  std::vector<std::string> rest_;
};

/// A Tcl interpreter that can compute, read the environment and `source` other scripts, and nothing
/// else: it has no files, programs or sockets. Use it on the thread that made it.
class TclInterpreter {
 public:
  /// The result is a Tcl list. An exception ends the script, whatever that catches.
  using Command = std::function<std::vector<std::string>(const TclCall&)>;

  static constexpr int kMaxSeconds = 20;  ///< For one file, with all that it sources.

  TclInterpreter(FileOpener open, Monitor& monitor);
  TclInterpreter(const TclInterpreter&) = delete;
  TclInterpreter& operator=(const TclInterpreter&) = delete;
  ~TclInterpreter();

  void define(const std::string& name, Command command);

  /// Throws an InputError with the line of the command that failed. Variables last to the next
  /// file.
  void run(InputFile file);

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace wireloom::formats
