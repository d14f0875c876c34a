#include "support/mpirun.h"

#include <fmt/format.h>

#include <filesystem>

#include "support/shell.h"

namespace wireloom::testing {

bool skip_without_mpi() {
  if (std::filesystem::exists(WIRELOOM_MPIEXEC)) return false;
  return skip("this needs a build with MPI, and its mpirun");
}

std::string mpirun(int ranks) {
  // Open MPI leaks from modules that it has unloaded by then, which no suppression can name.
  return fmt::format(
      "env LSAN_OPTIONS=detect_leaks=0 OMPI_MCA_mca_base_env_list=LSAN_OPTIONS "
      "OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 "
      "OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader "
      "OMPI_MCA_btl_vader_single_copy_mechanism=none OMPI_MCA_mpi_yield_when_idle=1 "
      "OMPI_MCA_oob_tcp_if_include=lo timeout -k 5 120 {} --bind-to none -n {} ",
      shell_quote(WIRELOOM_MPIEXEC), ranks);
}

}  // namespace wireloom::testing
