#include "wireloom/base/resources.h"

#include <fmt/format.h>
#include <omp.h>
#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <limits>

#include "wireloom/base/error.h"
#include "wireloom/base/numbers.h"
#include "wireloom/base/text.h"

namespace wireloom {
namespace {

namespace fs = std::filesystem;

constexpr double kNoLimit = std::numeric_limits<double>::infinity();

std::string read_if_present(const fs::path& path) {
  std::string text;
  std::getline(std::ifstream(path), text, '\0');
  return text;
}

// A missing file, "max" and -1 all mean no limit.
double limit_in(const fs::path& path, std::size_t field = 0) {
  const std::string text = read_if_present(path);
  const std::vector<std::string_view> fields = split(trim(text), ' ');
  const double value = field < fields.size() ? parse_number<double>(fields[field]).value_or(0) : 0;
  if (value <= 0) return kNoLimit;
  return value;
}

void apply_limits_of(const fs::path& group, CgroupLimits& limits) {
  const auto apply_quota = [&](double quota, double period) {
    if (period == kNoLimit || quota / period >= limits.processors) return;
    limits.processors = quota / period;
    limits.quota_group = group;
  };
  apply_quota(limit_in(group / "cpu.max"), limit_in(group / "cpu.max", 1));
  apply_quota(limit_in(group / "cpu.cfs_quota_us"), limit_in(group / "cpu.cfs_period_us"));
  limits.memory_bytes = std::min({limits.memory_bytes, limit_in(group / "memory.max"),
                                  limit_in(group / "memory.limit_in_bytes")});
}

CgroupLimits own_cgroup_limits() {
  return read_cgroup_limits(read_if_present("/proc/self/cgroup"), "/sys/fs/cgroup");
}

}  // namespace

CgroupLimits read_cgroup_limits(std::string_view membership, const std::string& root) {
  CgroupLimits limits{kNoLimit, kNoLimit};
  for (const std::string_view line : split(membership, '\n')) {
    const std::vector<std::string_view> fields = split(line, ':');  // id:controllers:path
    if (fields.size() < 3) continue;
    const fs::path path(fields[2].begin(), line.end());  // It may hold colons too.
    fs::path group = fs::path(root) / fields[1];
    apply_limits_of(group, limits);
    for (const fs::path& step : path.relative_path()) {
      group /= step;
      apply_limits_of(group, limits);
    }
  }
  return limits;
}

Processors own_processors() {
  const CgroupLimits limits = own_cgroup_limits();
  Processors own{{}, limits.processors, limits.quota_group};
  // With places, OMP_PROC_BIND has narrowed this thread's affinity to one of them by now.
  for (int place = 0; place < omp_get_num_places(); ++place) {
    const std::size_t known = own.ids.size();
    own.ids.resize(known + omp_get_place_num_procs(place));
    omp_get_place_proc_ids(place, own.ids.data() + known);
  }
  std::array<cpu_set_t, 8> allowed{};
  if (own.ids.empty() && sched_getaffinity(0, sizeof allowed, allowed.data()) == 0) {
    for (int id = 0; id < CPU_SETSIZE * std::ssize(allowed); ++id) {
      if (CPU_ISSET_S(id, sizeof allowed, allowed.data())) own.ids.push_back(id);
    }
  }
  std::ranges::sort(own.ids);
  own.ids.erase(std::ranges::unique(own.ids).begin(), own.ids.end());
  return own;
}

int default_thread_count() {
  if (const char* wish = std::getenv("OMP_NUM_THREADS")) {
    const int count = parse_number<int>(trim(split(wish, ',')[0])).value_or(0);
    if (count > 0) return std::min(count, kMaxThreads);
  }
  // Not this thread's affinity, which OMP_PROC_BIND has narrowed to one place by now.
  const double processors = omp_get_num_procs();
  return std::max(
      1, static_cast<int>(std::min(processors, std::ceil(own_cgroup_limits().processors))));
}

double available_memory_bytes() {
  double bytes = static_cast<double>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
  rlimit address_space{};
  if (getrlimit(RLIMIT_AS, &address_space) == 0) {
    bytes = std::min(bytes, static_cast<double>(address_space.rlim_cur));
  }
  return std::min(bytes, own_cgroup_limits().memory_bytes);
}

void require_memory(double bytes, std::string_view what) {
  const double available = available_memory_bytes();
  if (bytes <= available) return;
  throw SystemError(fmt::format("{} needs about {:.2f} GB of memory, and {:.2f} GB is available",
                                what, bytes / 1e9, available / 1e9));
}

}  // namespace wireloom
