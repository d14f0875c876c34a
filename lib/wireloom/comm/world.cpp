#include "wireloom/comm/world.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <optional>
#include <thread>
#include <utility>

#include "wireloom/base/error.h"
#include "wireloom/base/monitor.h"
#include "wireloom/base/numbers.h"

#ifdef WIRELOOM_HAVE_MPI
#include <mpi.h>
#include <unistd.h>
#endif

namespace wireloom::comm {
namespace {

struct Launch {
  std::string variable;       // The one that gave it away.
  std::optional<int> copies;  // A bare PMIx launcher does not say.
};

std::optional<int> number_in(const char* variable) {
  const char* value = std::getenv(variable);
  return value == nullptr ? std::nullopt : parse_number<int>(value);
}

// The shell of `srun --pty` is one task of a step, and all that is typed in it inherits the step's
// variables. What a further srun starts from there is a task itself, or has no terminal.
bool is_typed_in_slurm_shell() {
  if (!number_in("SLURM_PTY_PORT") || number_in("SLURM_TASK_PID") == getpid()) return false;
  return !number_in("PMIX_RANK") || std::ifstream("/dev/tty").is_open();
}

// mpirun comes before srun, whose variables it inherits inside an allocation. SLURM_NTASKS is no
// evidence: a batch script has it too, and runs once.
std::optional<Launch> find_launch() {
  for (const char* variable : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE"}) {
    if (number_in(variable) > 0) return Launch{variable, number_in(variable)};
  }
  if (is_typed_in_slurm_shell()) return std::nullopt;
  if (const char* variable = "SLURM_STEP_NUM_TASKS"; number_in(variable) > 0) {
    return Launch{variable, number_in(variable)};
  }
  if (std::getenv("PMIX_RANK") != nullptr) return Launch{"PMIX_RANK", std::nullopt};
  return std::nullopt;
}

#ifdef WIRELOOM_HAVE_MPI

constexpr double kGraceSeconds = 3;
constexpr int kFirstSignalStatus = 128;

// MPI counts in ints, so a long exchange goes in rounds of this size.
constexpr std::uint64_t kRoundBytes = 1 << 24;

// A message's first piece has a buffer waiting, which is quicker than asking for its length.
constexpr std::uint64_t kFirstPieceBytes = 1 << 16;

// MPI's own error handler stays in place: a failed call ends the job with MPI's message.
class World final : public Communicator {
 public:
  World() {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    MPI_Comm_size(MPI_COMM_WORLD, &size_);
    // A channel of its own, since the other ranks may be in all_gather() when one leaves.
    static MPI_Comm farewell = MPI_COMM_NULL;
    MPI_Comm_dup(MPI_COMM_WORLD, &farewell);
    on_exit([](int status, void*) { leave(status, farewell); }, nullptr);
    if (provided < MPI_THREAD_FUNNELED) throw SystemError("this MPI library forbids threads");
  }

  [[nodiscard]] int rank() const override { return rank_; }
  [[nodiscard]] int size() const override { return size_; }

  std::vector<std::string> all_gather(std::string_view bytes) override {
    const std::uint64_t own_length = bytes.size();
    std::vector<std::uint64_t> lengths(size_);
    MPI_Allgather(&own_length, 1, MPI_UINT64_T, lengths.data(), 1, MPI_UINT64_T, MPI_COMM_WORLD);

    std::vector<std::string> gathered(size_);
    std::vector<int> counts(size_);
    std::vector<int> starts(size_);
    std::string round;
    const std::uint64_t share = kRoundBytes / size_ + 1;
    for (;;) {
      int total = 0;
      for (int other = 0; other < size_; ++other) {
        counts[other] = static_cast<int>(std::min(share, lengths[other] - gathered[other].size()));
        starts[other] = total;
        total += counts[other];
      }
      if (total == 0) return gathered;
      round.resize(total);
      MPI_Allgatherv(bytes.data() + gathered[rank_].size(), counts[rank_], MPI_BYTE, round.data(),
                     counts.data(), starts.data(), MPI_BYTE, MPI_COMM_WORLD);
      for (int other = 0; other < size_; ++other) {
        gathered[other].append(round, starts[other], counts[other]);
      }
    }
  }

  // A message travels in pieces, of which the last is the first that is not full.
  void exchange(std::span<const Message> sends, std::span<Message> receives) override {
    for (const Message& message : sends) start_send(message);
    for (Message& message : receives) receive(message);
    finish_sends();
  }

  void start_send(const Message& message) override {
    for (std::uint64_t at = 0, full = kFirstPieceBytes; at <= message.bytes.size();
         at += std::exchange(full, kRoundBytes)) {
      const auto count = static_cast<int>(std::min(full, message.bytes.size() - at));
      MPI_Isend(message.bytes.data() + at, count, MPI_BYTE, message.rank, 0, MPI_COMM_WORLD,
                &requests_.emplace_back());
    }
  }

  void receive(Message& message) override {
    MPI_Status status;
    int count = 0;
    MPI_Recv(first_piece_.data(), kFirstPieceBytes, MPI_BYTE, message.rank, 0, MPI_COMM_WORLD,
             &status);
    MPI_Get_count(&status, MPI_BYTE, &count);
    message.bytes.assign(first_piece_, 0, count);
    for (int full = kFirstPieceBytes; count == full; full = kRoundBytes) {
      MPI_Message piece = MPI_MESSAGE_NULL;
      MPI_Mprobe(message.rank, 0, MPI_COMM_WORLD, &piece, &status);
      MPI_Get_count(&status, MPI_BYTE, &count);
      const std::size_t at = message.bytes.size();
      message.bytes.resize(at + count);
      MPI_Mrecv(message.bytes.data() + at, count, MPI_BYTE, &piece, MPI_STATUS_IGNORE);
    }
  }

  void finish_sends() override {
    MPI_Waitall(static_cast<int>(requests_.size()), requests_.data(), MPI_STATUSES_IGNORE);
    requests_.clear();
  }

  bool has_message(int from_rank) override {
    int found = 0;
    MPI_Iprobe(from_rank, 0, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
    return found != 0;
  }

 private:
  // Waiting first lets rank 0 save its output when all ranks fail alike, or are interrupted.
  static void leave(int status, MPI_Comm farewell) {
    const bool failed = status > 0 && status < kFirstSignalStatus;
    MPI_Request everyone = MPI_REQUEST_NULL;
    MPI_Ibarrier(farewell, &everyone);
    const Stopwatch waited;
    for (int arrived = 0; arrived == 0;) {
      if (failed && waited.seconds() > kGraceSeconds) MPI_Abort(MPI_COMM_WORLD, status);
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
      MPI_Test(&everyone, &arrived, MPI_STATUS_IGNORE);
    }
    MPI_Finalize();
  }

  int rank_ = 0;
  int size_ = 1;
  std::vector<MPI_Request> requests_;
  std::string first_piece_ = std::string(kFirstPieceBytes, 0);
};

Communicator& join(const Launch& launch) {
  static World world;
  if (launch.copies && *launch.copies != world.size()) {
    throw SystemError(
        fmt::format("the launcher started {0} copies ({1}), but MPI sees {2}: use the mpirun of "
                    "the MPI library "
                    "in this build, or srun --mpi=pmix; to run one copy alone, unset {1}",
                    *launch.copies, launch.variable, world.size()));
  }
  return world;
}

#else

Communicator& join(const Launch& launch) {
  throw SystemError(
      fmt::format("a launcher started this program ({0}), but the build has no MPI: install "
                  "libopenmpi-dev and build again, or unset {0} to run one copy alone",
                  launch.variable));
}

#endif

}  // namespace

Communicator& join_world() {
  const std::optional<Launch> launch = find_launch();
  return !launch || launch->copies == 1 ? Communicator::solo() : join(*launch);
}

}  // namespace wireloom::comm
