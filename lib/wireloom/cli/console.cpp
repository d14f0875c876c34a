#include "wireloom/cli/console.h"

#include <fmt/format.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdio>

#include "wireloom/base/text.h"

namespace wireloom::cli {
namespace {

// A signal handler can reach nothing but a global.
std::atomic<int> signal_number = 0;

void write_stderr(const std::string& text) { std::fwrite(text.data(), 1, text.size(), stderr); }

std::string format_duration(double seconds) {
  if (seconds < 100) return fmt::format("{:.0f} s", seconds);
  if (seconds < 6000) return fmt::format("{:.0f} min", seconds / 60);
  return fmt::format("{:.1f} h", seconds / 3600);
}

}  // namespace

Console::Console(std::string tool)
    : tool_(std::move(tool)), terminal_(isatty(STDERR_FILENO) != 0) {}

void Console::erase_progress() {
  if (progress_visible_) write_stderr("\r\033[K");
  progress_visible_ = false;
}

void Console::print_line(std::string_view label, std::string_view message) {
  const std::lock_guard lock(mutex_);
  erase_progress();
  write_stderr(fmt::format("{}: {}{}\n", tool_, label, message));
}

void Console::error(std::string_view message) {
  for (const std::string_view line : split(message, '\n')) print_line("", line);
}

void Console::warn(std::string_view message) {
  if (!quiet_) print_line("warning: ", message);
}

void Console::note(std::string_view message) {
  if (!quiet_) print_line("", message);
}

void Console::side_file_failed(const SystemError& failure) {
  std::unique_lock lock(mutex_);
  const bool is_new = failures_.insert(failure.what()).second;
  lock.unlock();
  if (is_new) error(failure.what());
}

void Console::progress(double done, std::string_view status) {
  if (quiet_) return;
  const std::lock_guard lock(mutex_);
  const double now_s = clock_.seconds();
  if (done < last_done_) task_start_s_ = now_s;
  last_done_ = done;
  if (now_s - shown_at_s_ < (terminal_ ? 0.25 : 60)) return;
  shown_at_s_ = now_s;
  std::string line = fmt::format("{}: {:.0f}%, {}", tool_, 100 * done, status);
  if (done >= 0.01) {
    line += fmt::format(", {} left", format_duration((now_s - task_start_s_) * (1 - done) / done));
  }
  write_stderr(terminal_ ? fmt::format("\r{}\033[K", line) : line + '\n');
  progress_visible_ = terminal_;
}

void Console::end_progress() {
  const std::lock_guard lock(mutex_);
  erase_progress();
}

void Console::catch_interrupts() {
  struct sigaction action {};
  action.sa_handler = [](int number) { signal_number = number; };
  action.sa_flags = SA_RESTART;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
}

int Console::caught_signal() { return signal_number; }

void Console::input_read(std::string_view name, std::string_view hash) {
  const std::lock_guard lock(mutex_);
  inputs_.push(Json::object({{"file", name}, {"hash", hash}}));
}

}  // namespace wireloom::cli
