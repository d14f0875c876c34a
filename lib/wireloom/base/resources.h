#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace wireloom {

constexpr int kMaxThreads = 4096;

/// The processors that a process may use.
struct Processors {
  std::vector<int> ids;          ///< Ascending.
  double quota = 0;              ///< How many of them it may keep busy; infinite without a limit.
  std::string quota_group = {};  ///< The control group whose processes share that.
};

Processors own_processors();

/// OMP_NUM_THREADS if set, else the processors that affinity and cgroups allow.
int default_thread_count();

/// The least of the machine's memory, the cgroup's limit and the address space limit.
double available_memory_bytes();

/// Throws a SystemError naming `what` if it needs more memory than this process may have.
void require_memory(double bytes, std::string_view what);

/// The limits of a control group and its ancestors; infinite where there is none.
struct CgroupLimits {
  double processors;
  double memory_bytes;
  std::string quota_group = {};  ///< The one that limits the processors.
};

/// `membership` is the text of /proc/self/cgroup, and `root` where the groups are mounted.
CgroupLimits read_cgroup_limits(std::string_view membership, const std::string& root);

}  // namespace wireloom
