#include "wireloom/base/text.h"
#include "wireloom/cli/command.h"
#include "wireloom/results/report_table.h"

int main(int argc, char** argv) {
  using namespace wireloom;
  std::vector<std::string> reports;
  std::string output = "-";
  std::vector<std::string> columns;
  std::vector<std::string> groups;
  bool summary = false;

  cli::Command command("report-table", "Gather the reports of many runs into one table",
                       "report-table --summary --columns proxy_cost,seconds runs/*.report");
  const auto names = [&](const std::string& flag, auto& list, const std::string& help) {
    command.custom(flag + " NAMES", help, [&list](std::string_view text) {
      const std::vector<std::string_view> parts = split(text, ',');
      list.assign(parts.begin(), parts.end());
    });
  };
  command.option("REPORT", reports, "files written by --report or --json (default: -)");
  command.output(output, "the table");
  names("--columns", columns, "what to show (default: varied settings and all figures)");
  command.flag("--summary", summary, "a row of means and deviations for each group of runs");
  names("--by", groups, "what makes a group (default: varied settings but the seed)");

  return command.run(argc, argv, [&] {
    if (!groups.empty() && !summary) throw UsageError("--by needs --summary");
    if (reports.empty()) reports.emplace_back("-");
    OutputFile out(output);
    results::ReportTable table;
    for (const std::string& path : reports) table.add(InputFile(path, command.monitor()));
    const auto shown = columns.empty() ? table.usual_columns() : table.find_columns(columns);
    if (summary) {
      table.write_summary(out, groups.empty() ? table.usual_groups() : table.find_columns(groups),
                          shown, command.monitor());
    } else {
      table.write(out, shown, command.monitor());
    }
    out.commit();
  });
}
