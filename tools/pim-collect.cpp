#include "environment_flags.h"
#include "wireloom/tabular/collect.h"

int main(int argc, char** argv) {
  using namespace wireloom;
  using namespace wireloom::tabular;
  std::string output = "-";
  CollectOptions options;
  std::optional<LogFormat> format;
  enum class Show : std::uint8_t { kTransitions, kStarts };
  std::optional<Show> show;

  cli::Command command("pim-collect", "Log the transitions of a random policy in an environment",
                       "pim-collect --env taxi -n 1000000 -o taxi.csv");
  tools::EnvironmentFlags environment_flags(command);
  command.output(output, "the log");
  command.option("-n,--transitions N", options.rows, "rows to log", {1});
  command.choice<LogFormat>(
      "--format", format,
      {{"tsv", LogFormat::kTsv}, {"csv", LogFormat::kCsv}, {"swiftrl", LogFormat::kSwiftRl}},
      "its format (csv if the output is named so, else tsv)");
  command.choice<Show>("--show", show,
                       {{"transitions", Show::kTransitions}, {"starts", Show::kStarts}},
                       "write this table of the environment instead of a log");
  command.seed(options.seed);
  command.report();

  return command.run(argc, argv, [&] {
    const Environment environment = environment_flags.load();
    OutputFile out(output);
    const bool named_csv = output.ends_with(".csv") || output.ends_with(".csv.gz");
    options.format = format.value_or(named_csv ? LogFormat::kCsv : LogFormat::kTsv);
    if (show) {
      if (format == LogFormat::kSwiftRl) throw UsageError("--show writes tsv or csv");
      const auto write = show == Show::kStarts ? write_starts : write_transitions;
      write(out, environment, options.format == LogFormat::kCsv ? ',' : '\t');
    } else {
      const std::uint64_t episodes = collect(environment, options, out, command.monitor());
      command.figures().set("rows", options.rows).set("episodes", episodes);
    }
    out.commit();
  });
}
