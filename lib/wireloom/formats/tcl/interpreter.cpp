#include "wireloom/formats/tcl/interpreter.h"

#include <fmt/format.h>
#include <tcl.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <csignal>
#include <deque>
#include <filesystem>
#include <mutex>
#include <utility>

#include "wireloom/base/numbers.h"
#include "wireloom/base/text.h"

namespace wireloom::formats {
namespace {

Tcl_Obj* tcl_text(std::string_view text) {
  return Tcl_NewStringObj(text.data(), static_cast<int>(text.size()));
}

// Tcl would abort when its memory runs out. Unwinding through it instead leaves an interpreter
// that must never be touched again.
struct TclPanic : std::exception {};

void throw_panic(const char* /*format*/, ...) { throw TclPanic(); }  // NOLINT: Tcl's signature.

void start_tcl() {
  static std::once_flag once;
  std::call_once(once, [] {
    Tcl_SetPanicProc(throw_panic);
    // Tcl would ignore SIGPIPE, by which a closed pipe ends a tool quietly.
    struct sigaction on_closed_pipe {};
    sigaction(SIGPIPE, nullptr, &on_closed_pipe);
    Tcl_FindExecutable(nullptr);
    sigaction(SIGPIPE, &on_closed_pipe, nullptr);
  });
}

}  // namespace

void TclCall::fail(std::string_view message) const {
  throw InputError(where, fmt::format("{}: {}", printable(command), message));
}

std::vector<std::string> TclCall::list(const std::string& text) const {
  int count = 0;
  const char** elements = nullptr;
  if (Tcl_SplitList(nullptr, text.c_str(), &count, &elements) != TCL_OK)
    fail("expected a list, found " + quote_excerpt(text));
  std::vector<std::string> result(elements, elements + count);
  Tcl_Free(reinterpret_cast<char*>(elements));
  return result;
}

double TclCall::number(const std::string& text, double min, double max) const {
  const std::optional<double> value = parse_number<double>(trim(text));
  if (!value || *value < min || *value > max)
    fail(fmt::format("expected a number in {:g}..{:g}, found {}", min, max, quote_excerpt(text)));
  return *value;
}

TclOptions::TclOptions(const TclCall& call, std::initializer_list<std::string_view> keys,
                       std::initializer_list<std::string_view> flags)
    : call_(call) {
  for (auto word = call.words.begin(); word != call.words.end(); ++word) {
    if (word->size() < 2 || (*word)[0] != '-' || !is_letter((*word)[1])) {
      rest_.push_back(*word);
      continue;
    }
    std::vector<std::string_view> meant(keys);
    meant.insert(meant.end(), flags);
    const bool is_whole = std::ranges::count(meant, *word) > 0;
    std::erase_if(meant,
                  [&](auto name) { return is_whole ? name != *word : !name.starts_with(*word); });
    if (meant.size() != 1) {
      call.fail(fmt::format("the option {} is not supported", quote_excerpt(*word)));
    } else if (std::ranges::count(flags, meant[0]) > 0) {
      values_.emplace_back(meant[0], "");
    } else if (word + 1 == call.words.end()) {
      call.fail(*word + " needs a value");
    } else {
      values_.emplace_back(meant[0], *(word + 1));
      ++word;
    }
  }
}

const std::string& TclOptions::operator[](std::string_view key) const {
  for (auto given = values_.rbegin(); given != values_.rend(); ++given) {
    if (given->first == key) return given->second;
  }
  call_.fail(fmt::format("{} is missing", key));
}

std::vector<std::string> TclOptions::all(std::string_view key) const {
  std::vector<std::string> values;
  for (const auto& [name, value] : values_) {
    if (name == key) values.push_back(value);
  }
  return values;
}

const std::vector<std::string>& TclOptions::rest(std::size_t least, std::size_t most) const {
  if (rest_.size() > most) call_.fail("cannot tell what " + quote_excerpt(rest_[most]) + " is for");
  if (rest_.size() < least)
    call_.fail(fmt::format("expected {}, found {}", counted(least, "argument"), rest_.size()));
  return rest_;
}

struct TclInterpreter::Impl {
  struct Defined {
    Impl* owner;
    std::function<Tcl_Obj*(const TclCall&)> body;
  };

  static constexpr std::size_t kMaxDepth = 32;  // Of `source`.
  static constexpr std::size_t kMaxBytes = 1 << 30;

  FileOpener open;
  Monitor& monitor;
  double max_seconds;
  Tcl_Interp* tcl = nullptr;
  std::deque<Defined> commands = {};
  std::vector<Location> scripts = {};  // The innermost last.
  std::exception_ptr failure = {};

  // No exception but a panic may pass through Tcl's frames.
  static int call(void* data, Tcl_Interp* tcl, int count, Tcl_Obj* const* words) {
    const Defined& defined = *static_cast<Defined*>(data);
    Impl& self = *defined.owner;
    try {
      TclCall call{Tcl_GetString(words[0]), {}, self.scripts.back()};
      for (int i = 1; i < count; ++i) call.words.emplace_back(Tcl_GetString(words[i]));
      if (!self.failure) Tcl_SetObjResult(tcl, defined.body(call));
    } catch (const TclPanic&) {
      throw;
    } catch (...) {
      self.failure = std::current_exception();
    }
    return self.failure ? TCL_ERROR : TCL_OK;
  }

  void add(const std::string& name, std::function<Tcl_Obj*(const TclCall&)> body) {
    Tcl_CreateObjCommand(tcl, name.c_str(), call,
                         &commands.emplace_back(Defined{this, std::move(body)}), nullptr);
  }

  void add_word(const std::string& name, WordCommand body) {
    add(name, [body = std::move(body)](const TclCall& call) { return tcl_text(body(call)); });
  }

  [[noreturn]] void fail_with_result() const {
    if (failure) std::rethrow_exception(failure);
    if (Tcl_LimitExceeded(tcl) != 0)
      throw InputError(
          scripts.back(),
          fmt::format("stopped after {} seconds; does the script loop for ever?", max_seconds));
    std::string message = printable(Tcl_GetStringResult(tcl));
    if (message.find("env(") != std::string::npos)
      message += "; set it in the environment, as the flow does";
    throw InputError(scripts.back(), message);
  }

  // One command at a time, so that each has its line.
  void evaluate(InputFile file) {
    if (scripts.size() == kMaxDepth)
      throw InputError(scripts.back(), "scripts source each other too deeply");
    const std::string name = file.name();
    std::string text = file.read_all();
    if (text.size() > kMaxBytes) throw InputError({name}, "a script may have 1 GiB");
    if (text.find('\n') != std::string::npos) std::erase(text, '\r');
    std::ranges::replace(text, '\r', '\n');
    scripts.push_back({name, 1});
    std::size_t counted_to = 0;
    for (std::string_view rest = text; !rest.empty();) {
      Tcl_Parse parse;
      const int parsed =
          Tcl_ParseCommand(tcl, rest.data(), static_cast<int>(rest.size()), 0, &parse);
      const std::string_view command(
          parse.commandStart != nullptr ? parse.commandStart : rest.data(), parse.commandSize);
      const std::size_t start = command.data() - text.data();
      scripts.back().line +=
          std::count(text.begin() + std::exchange(counted_to, start), text.begin() + start, '\n');
      if (parsed != TCL_OK) fail_with_result();
      Tcl_FreeParse(&parse);
      Tcl_AllowExceptions(tcl);
      const int status = Tcl_EvalEx(tcl, command.data(), static_cast<int>(command.size()), 0);
      if (failure || status == TCL_ERROR) fail_with_result();
      if (status != TCL_OK) break;
      rest.remove_prefix(command.data() + command.size() - rest.data());
    }
    scripts.pop_back();
  }

  std::string source(const TclCall& call) {
    std::string path = TclOptions(call, {"-encoding"}, {"-echo", "-verbose"}).rest(1, 1)[0];
    std::error_code ignored;
    const std::string beside = std::filesystem::path(call.where.file).parent_path() / path;
    if (!std::filesystem::exists(path, ignored) && std::filesystem::exists(beside, ignored))
      path = beside;
    if (!std::filesystem::is_regular_file(path, ignored))
      call.fail("there is no file " + quote_excerpt(path));
    evaluate(open(path));
    return "";
  }

  // What scripts use to find each other.
  static std::string file(const TclCall& call) {
    if (call.words.size() < 2) call.fail("expected what to do, and a path");
    std::filesystem::path path = call.words[1];
    const std::string& action = call.words[0];
    std::error_code ignored;
    if (action == "dirname") return path.has_parent_path() ? path.parent_path() : ".";
    if (action == "tail") return path.filename();
    if (action == "normalize") return std::filesystem::absolute(path, ignored).lexically_normal();
    if (action == "exists") return std::filesystem::exists(path, ignored) ? "1" : "0";
    if (action != "join")
      call.fail("a script may not change or read files, but for sourcing others");
    for (const std::string& part : std::span(call.words).subspan(2)) path /= part;
    return path;
  }

  static std::string unknown(const TclCall& call) {
    const std::string name = call.words.empty() ? "" : call.words[0];
    // A bus's bit in a name without braces, as in data[3] or data[*].
    if (call.words.size() == 1 && name.find_first_not_of("0123456789*:") == std::string::npos)
      return "[" + name + "]";
    for (const char* unsafe : {"exec", "open", "socket", "cd", "load", "glob", "exit", "interp",
                               "vwait", "after", "chan"}) {
      if (name == unsafe)
        throw InputError(call.where,
                         name + ": a script may not write files, start programs or wait");
    }
    throw InputError(call.where,
                     fmt::format("the command {} is not understood", quote_excerpt(name)));
  }
};

TclInterpreter::TclInterpreter(FileOpener open, Monitor& monitor, double max_seconds)
    : impl_(new Impl{std::move(open), monitor, max_seconds}) {
  start_tcl();
  Impl& self = *impl_;
  self.tcl = Tcl_CreateInterp();
  Tcl_MakeSafe(self.tcl);
  for (const char* name : {"interp", "vwait", "after", "chan"}) Tcl_DeleteCommand(self.tcl, name);
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const std::size_t equals = text.find('=');
    if (equals == std::string_view::npos) continue;
    Tcl_SetVar2(self.tcl, "env", std::string(text.substr(0, equals)).c_str(), *entry + equals + 1,
                TCL_GLOBAL_ONLY);
  }
  self.add_word("source", [&self](const TclCall& call) { return self.source(call); });
  self.add_word("file", Impl::file);
  self.add_word("unknown", Impl::unknown);
  self.add_word("::tcl::info::script", [](const TclCall& call) { return call.where.file; });
  self.add_word("flush", [](const TclCall&) { return ""; });
  self.add_word("puts", [&self, said = 0](const TclCall& call) mutable {
    constexpr int kMostLines = 100;
    if (!call.words.empty() && ++said <= kMostLines)
      self.monitor.note(at_location(call.where, printable(call.words.back())));
    return "";
  });
}

TclInterpreter::~TclInterpreter() {
  if (impl_->tcl != nullptr) Tcl_DeleteInterp(impl_->tcl);
}

void TclInterpreter::define(const std::string& name, Command command) {
  impl_->add(name, [command = std::move(command)](const TclCall& call) {
    const std::vector<std::string> words = command(call);
    Tcl_Obj* list = Tcl_NewListObj(0, nullptr);
    for (const std::string& word : words) Tcl_ListObjAppendElement(nullptr, list, tcl_text(word));
    return list;
  });
}

void TclInterpreter::define_word(const std::string& name, WordCommand command) {
  impl_->add_word(name, std::move(command));
}

void TclInterpreter::alias(const std::string& name, const std::string& existing) {
  Tcl_CreateAlias(impl_->tcl, name.c_str(), impl_->tcl, existing.c_str(), 0, nullptr);
}

bool TclInterpreter::matches(const TclCall& call, const std::string& expression,
                             const std::string& text, bool any_case) const {
  const std::string whole = fmt::format("{}^(?:{})$", any_case ? "(?i)" : "", expression);
  const int found = Tcl_RegExpMatch(impl_->tcl, text.c_str(), whole.c_str());
  if (found < 0) call.fail("expected a regular expression, found " + quote_excerpt(expression));
  return found > 0;
}

void TclInterpreter::run(InputFile file) {
  Tcl_Time limit;
  Tcl_GetTime(&limit);
  constexpr long kMicroseconds = 1'000'000;
  const long end = limit.usec + std::lround(impl_->max_seconds * kMicroseconds);
  limit = {limit.sec + end / kMicroseconds, end % kMicroseconds};
  Tcl_LimitSetTime(impl_->tcl, &limit);
  Tcl_LimitTypeSet(impl_->tcl, TCL_LIMIT_TIME);
  try {
    impl_->evaluate(std::move(file));
  } catch (const TclPanic&) {
    impl_->tcl = nullptr;
    throw InputError(impl_->scripts.back(), "the script ran out of memory; does it loop for ever?");
  }
}

}  // namespace wireloom::formats
