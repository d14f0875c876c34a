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

/// A call's words, sorted into options and the rest. It refuses an option that is not listed. As in
/// OpenROAD, an option may be cut short if that leaves no doubt.
class TclOptions {
 public:
  /// `keys` take a value, and `flags` do not. Borrows `call`.
  TclOptions(const TclCall& call, std::initializer_list<std::string_view> keys,
             std::initializer_list<std::string_view> flags = {});

  [[nodiscard]] bool has(std::string_view option) const { return !all(option).empty(); }

  /// The last one. Fails if there is none.
  [[nodiscard]] const std::string& operator[](std::string_view key) const;

  [[nodiscard]] std::vector<std::string> all(std::string_view key) const;

  /// Each option with its value, in the order of the call.
  [[nodiscard]] const std::vector<std::pair<std::string, std::string>>& given() const {
    return values_;
  }

  /// The words that are no options. Fails unless there are from `least` to `most`.
  [[nodiscard]] const std::vector<std::string>& rest(std::size_t least, std::size_t most) const;

 private:
  const TclCall& call_;
  std::vector<std::pair<std::string, std::string>> values_;
  std::vector<std::string> rest_;
};

/// A Tcl interpreter that can compute, read the environment and `source` other scripts, and nothing
/// else: it has no files, programs or sockets. Use it on the thread that made it.
class TclInterpreter {
 public:
  /// The result is a Tcl list. An exception ends the script, whatever that catches.
  using Command = std::function<std::vector<std::string>(const TclCall&)>;

  /// The result is one word.
  using WordCommand = std::function<std::string(const TclCall&)>;

  static constexpr double kMaxSeconds = 20;  ///< For one file, with all that it sources.

  TclInterpreter(FileOpener open, Monitor& monitor, double max_seconds = kMaxSeconds);
  TclInterpreter(const TclInterpreter&) = delete;
  TclInterpreter& operator=(const TclInterpreter&) = delete;
  ~TclInterpreter();

  void define(const std::string& name, Command command);
  void define_word(const std::string& name, WordCommand command);
  void alias(const std::string& name, const std::string& existing);

  /// Whether all of `text` matches one of Tcl's regular expressions. For use inside a command.
  [[nodiscard]] bool matches(const TclCall& call, const std::string& expression,
                             const std::string& text, bool any_case) const;

  /// Throws an InputError with the line of the command that failed. Variables last to the next
  /// file, which may only follow one that did not fail.
  void run(InputFile file);

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace wireloom::formats
