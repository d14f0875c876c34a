#include "wireloom/base/run_files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <map>
#include <mutex>
#include <set>

#include "wireloom/base/error.h"
#include "wireloom/base/hash.h"
#include "wireloom/base/input_file.h"
#include "wireloom/base/job_lock.h"
#include "wireloom/base/text.h"

namespace wireloom {
namespace {

namespace fs = std::filesystem;

// How the checkpoints of place-macros, snn-run and rl-learn begin, and snn-run's journals.
constexpr std::array<std::string_view, 4> kCheckpointSignatures = {
    "wireloom-search ", "wireloom snn checkpoint ", "WLCHECKP", "# wireloom journal "};

struct Input {
  std::string name;
  std::set<FileKind> kinds;  // Empty while the reader has only looked at its start.
  bool is_replaced = false;
};

// Both maps are keyed by place_of().
struct Registry {
  std::mutex mutex;
  int runs = 0;
  std::map<std::string, Input> inputs;
  std::map<std::string, FileKind> outputs;
};

Registry& registry() {
  static Registry files;
  return files;
}

// One spelling for each regular file, present or to come; empty for anything else. A rename onto a
// link would replace the link, so links are followed even if they lead nowhere yet.
std::string place_of(fs::path path) {
  constexpr int kMaxLinks = 40;
  std::error_code ignored;
  if (fs::exists(path, ignored)) {
    return fs::is_regular_file(path, ignored) ? fs::canonical(path, ignored) : "";
  }
  for (int i = 0; i < kMaxLinks && fs::is_symlink(path, ignored); ++i) {
    path = path.parent_path() / fs::read_symlink(path, ignored);
  }
  return fs::weakly_canonical(fs::absolute(path, ignored), ignored);
}

void refuse_loss(Input& input, FileKind output) {
  input.is_replaced = output != FileKind::kOther && input.kinds.size() == input.kinds.count(output);
  if (input.is_replaced) return;
  throw UsageError(at_location({input.name == "-" ? "<stdin>" : input.name},
                               "this input would be lost; give the output another name"));
}

void refuse_checkpoint(const std::string& path) {
  if (access(path.c_str(), R_OK) != 0) return;
  std::string start = InputFile::start_of(path, 32);
  // The journals of version 1 have no signature of their own.
  const fs::path owner = fs::path(path).replace_extension();
  std::error_code ignored;
  if ((path.ends_with(".spikes") || path.ends_with(".voltages")) &&
      fs::is_regular_file(owner, ignored) && access(owner.c_str(), R_OK) == 0 &&
      InputFile::start_of(owner, 32).starts_with(kCheckpointSignatures[1])) {
    start = kCheckpointSignatures[1];
  }
  for (const std::string_view signature : kCheckpointSignatures) {
    if (!start.starts_with(signature)) continue;
    throw UsageError(
        at_location({path}, "this checkpoint would be lost; give the output another name"));
  }
}

int open_folder_of(const fs::path& place) {
  return open(place.parent_path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

// The file may not exist yet and is replaced by renaming, so the mark is a lock on its folder: on
// the byte that its name hashes to. A folder takes only shared locks, so we then look for others'.
bool mark_in_folder(int folder, const std::string& name) {
  struct flock byte {};
  byte.l_type = F_RDLCK;
  byte.l_start = static_cast<off_t>(hash_text(name) >> 2U);
  byte.l_len = 1;
  if (fcntl(folder, F_OFD_SETLK, &byte) != 0) return true;  // A file system without locks.
  struct flock other = byte;
  other.l_type = F_WRLCK;
  if (fcntl(folder, F_OFD_GETLK, &other) != 0 || other.l_type == F_UNLCK) return true;
  byte.l_type = F_UNLCK;
  fcntl(folder, F_OFD_SETLK, &byte);
  return false;
}

}  // namespace

RunFiles::RunFiles() {
  const std::lock_guard lock(registry().mutex);
  ++registry().runs;
}

RunFiles::~RunFiles() {
  const std::lock_guard lock(registry().mutex);
  if (--registry().runs == 0) registry().inputs.clear();
}

void RunFiles::add_input(const std::string& path, std::optional<FileKind> kind) {
  refuse_url(path);
  const std::string place = place_of(path == "-" ? "/dev/stdin" : path);
  Registry& files = registry();
  const std::lock_guard lock(files.mutex);
  if (place.empty() || files.runs == 0) return;
  Input& input = files.inputs.try_emplace(place, Input{path, {}}).first->second;
  if (kind) input.kinds.insert(*kind);
  if (files.outputs.contains(place)) refuse_loss(input, files.outputs[place]);
}

std::vector<std::string> RunFiles::inputs() {
  const std::lock_guard lock(registry().mutex);
  std::vector<std::string> names;
  for (const auto& [place, input] : registry().inputs) {
    if (input.is_replaced) continue;
    names.push_back(input.name == "-" || input.name.starts_with("/dev/") ? place : input.name);
  }
  return names;
}

FileClaim::FileClaim(std::string path, FileKind kind) : path_(std::move(path)), kind_(kind) {
  if (path_.empty()) throw UsageError("the name of an output file is empty");
  refuse_url(path_);
  const std::string place = place_of(path_ == "-" ? "/dev/stdout" : path_);
  if (place.empty()) return;
  const bool is_stream =
      path_ == "-" || path_.starts_with("/dev/fd/") || standard_stream_at(path_) >= 0;
  Registry& files = registry();
  const std::lock_guard lock(files.mutex);
  // A stream is added to, which spoils an input of any kind.
  if (files.inputs.contains(place)) {
    refuse_loss(files.inputs[place], is_stream ? FileKind::kOther : kind);
  }
  if (is_stream) {
    // It stays open, and so does its mark. Outputs and other jobs may share it.
    if (files.outputs.emplace(place, FileKind::kOther).second)
      mark_in_folder(open_folder_of(place), fs::path(place).filename());
    return;
  }
  if (files.outputs.contains(place)) {
    throw UsageError(at_location({path_}, "two outputs would go to this file"));
  }
  if (kind != FileKind::kCheckpoint) refuse_checkpoint(path_);
  folder_ = open_folder_of(place);
  if (!wait_for_ending_job([&] { return mark_in_folder(folder_, fs::path(place).filename()); })) {
    close(folder_);
    throw UsageError(at_location({path_}, "a running job writes this file; choose another name"));
  }
  target_ = place;
  files.outputs[place] = kind;
}

FileClaim::~FileClaim() {
  if (target_.empty()) return;
  if (folder_ >= 0) close(folder_);
  const std::lock_guard lock(registry().mutex);
  registry().outputs.erase(target_);
}

void refuse_url(const std::string& path) {
  const std::size_t colon = path.find("://");
  if (colon == std::string::npos || !is_letter(path[0]) || path.find('/') < colon) return;
  throw UsageError(at_location({path}, "a URL is not a path; copy the file, or mount the bucket"));
}

void make_folder(const std::string& path) {
  refuse_url(path);
  std::error_code error;
  fs::create_directories(path, error);
  if (error) throw_file_error(path, "create", error.value());
}

bool is_free_or_starts_with(const std::string& path, std::string_view signature) {
  std::error_code ignored;
  if (!fs::exists(path, ignored)) return true;
  if (!fs::is_regular_file(path, ignored)) return false;
  const std::string start = InputFile::start_of(path, signature.size());
  return start.empty() || start == signature;
}

void refuse_side_file(const std::string& path) {
  throw UsageError(at_location(
      {path}, "a side file of this run would replace it; move it, or name the output otherwise"));
}

int standard_stream_at(const std::string& path) {
  struct stat file {};
  if (stat(path.c_str(), &file) != 0) return -1;
  for (const int descriptor : {STDOUT_FILENO, STDERR_FILENO}) {
    struct stat stream {};
    if (fstat(descriptor, &stream) == 0 && stream.st_dev == file.st_dev &&
        stream.st_ino == file.st_ino) {
      return descriptor;
    }
  }
  return -1;
}

}  // namespace wireloom
