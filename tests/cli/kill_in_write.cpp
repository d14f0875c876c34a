// Preloaded into a tool, this kills it half way through its first write to a file.

#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>

extern "C" ssize_t write(int descriptor, const void* bytes, size_t count) {
  struct stat file {};
  const bool fatal = descriptor > STDERR_FILENO && count > 1 && fstat(descriptor, &file) == 0 &&
                     S_ISREG(file.st_mode);
  const ssize_t written = syscall(SYS_write, descriptor, bytes, fatal ? count / 2 : count);
  if (fatal) raise(SIGKILL);
  return written;
}
