// A tool in miniature, which the tests start under mpirun.

#include "wireloom/base/output_file.h"
#include "wireloom/cli/command.h"
#include "wireloom/comm/world.h"

namespace {

// Rank 0's is empty, and the others differ in length and hold every byte.
std::string message_of(int rank, int length) {
  std::string bytes(static_cast<std::size_t>(rank) * length, '\0');
  for (std::size_t i = 0; i < bytes.size(); ++i) bytes[i] = static_cast<char>(i % 257 + rank);
  return bytes;
}

}  // namespace

int main(int argc, char** argv) {
  using namespace wireloom;
  int length = 3;
  int failing_rank = -1;
  bool fail_check = false;
  cli::Command command("comm-probe", "Exchange messages between ranks", "comm-probe");
  command.option("--length N", length, "bytes from rank 1");
  command.option("--failing-rank N", failing_rank, "the rank that meets bad input");
  command.flag("--fail-check", fail_check, "end with a failed check on every rank");
  command.report();

  command.ranks([] { return comm::join_world().rank(); });

  return command.run(argc, argv, [&] {
    comm::Communicator& world = comm::join_world();
    command.figures().set("rank", world.rank());
    command.monitor().note("joined");
    if (world.rank() == failing_rank) throw InputError({"a.plc", 7}, "no such node");

    const std::vector<std::string> all = world.all_gather(message_of(world.rank(), length));
    int intact = 0;
    for (int rank = 0; rank < world.size(); ++rank) {
      intact += all.at(rank) == message_of(rank, length) ? 1 : 0;
    }
    std::vector<comm::Message> sends;
    std::vector<comm::Message> receives;
    for (int rank = 0; rank < world.size(); ++rank) {
      if (rank == world.rank()) continue;
      sends.push_back({rank, all.at(world.rank())});
      receives.push_back({rank});
    }
    world.exchange(sends, receives);
    for (const auto& [rank, bytes] : receives) intact -= bytes == message_of(rank, length) ? 0 : 1;

    OutputFile out("-");
    out.print("rank {} of {} has {} intact\n", world.rank(), world.size(), intact);
    out.commit();
    if (fail_check) throw CheckFailure("not legal");
  });
}
