#include <csignal>

#include "device_flag.h"
#include "ranks.h"
#include "wireloom/base/output_file.h"
#include "wireloom/cli/command.h"
#include "wireloom/snn/gpu/device_backend.h"
#include "wireloom/snn/server/serve.h"

int main(int argc, char** argv) {
  using namespace wireloom;
  using namespace wireloom::snn;
  server::ServeOptions options;
  server::ListenerOptions& listener = options.listener;
  server::SessionOptions& session = options.session;
  std::string output = "-";
  device::Kind device_kind = device::Kind::kCpu;

  cli::Command command("snn-serve", "Steer a Digital Twin Brain simulation over gRPC",
                       "mpirun -n 4 snn-serve --listen 127.0.0.1:50051 --data-root ~/brains");
  command.option("--listen HOST:PORT", listener.address,
                 "where to listen; port 0 takes a free one");
  command.output(output, "gets the address, once the server listens");
  command.choice<server::Dialect>("--dialect", options.dialect,
                                  {{"A", server::Dialect::kA},
                                   {"B", server::Dialect::kB},
                                   {"a", server::Dialect::kA},
                                   {"b", server::Dialect::kB}},
                                  "the protocol of DTB 2.0, or of its open release of 2024");
  command.option("--data-root DIR", session.data_root, "clients read and write only under this");
  command.option("--tls-cert FILE", listener.certificate_file, "the server's certificate, as PEM");
  command.option("--tls-key FILE", listener.key_file, "its private key");
  command.option("--token-file FILE", listener.token_file, "the secret that clients must send");
  command.flag("--insecure", listener.insecure,
               "serve other users and machines without TLS and a token");
  command.option("--client-timeout S", listener.client_timeout_s,
                 "drop a client that moves no data for this long", cli::kPositive);
  command.option("--max-request MB", listener.max_request_mb, "the most that requests may hold",
                 {0.001, 1e9});
  command.choice<Precision>("--precision", session.precision,
                            {{"single", Precision::kSingle}, {"double", Precision::kDouble}},
                            "of the neurons' state");
  command.option("--verify N", session.brain.verify,
                 "replay N neurons in a plain version, and log the largest difference");
  command.seed(session.seed);
  comm::Communicator* world = nullptr;
  tools::add_ranks(command, world, session.brain.threads);
  tools::add_device_flag(command, device_kind);
  command.report();

  return command.run(argc, argv, [&] {
    std::optional<OutputFile> out;
    if (world->rank() == 0) out.emplace(output);
    session.spare_threads = !command.given("--threads");
    const std::unique_ptr<device::Device> device = device::open(device_kind);
    if (device) session.brain.backend = gpu::backend_maker(*device);
    command.catch_interrupts();
    std::signal(SIGPIPE, SIG_IGN);  // A client that leaves must not take the server with it.
    const auto announce = [&](const std::string& address) {
      out->print("{}\n", address);
      out->commit();
      command.monitor().note("listening on " + address);
    };
    server::serve(options, *world, command.monitor(), announce, command.figures());
  });
}
