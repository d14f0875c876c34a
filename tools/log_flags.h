#pragma once

#include "wireloom/cli/command.h"
#include "wireloom/tabular/files/log_file.h"

namespace wireloom::tools {

/// The flags with which pim-qlearn and pim-eval read a log.
class LogFlags {
 public:
  explicit LogFlags(cli::Command& command) {
    using tabular::Missing;
    command.option("--column ROLE=NAME", columns_,
                   "the log's own name for a column, as in episode=stay or state=sofa,lactate");
    command.choice<Missing>(
        "--missing", missing_,
        {{"few", Missing::kSkipFew}, {"skip", Missing::kSkip}, {"refuse", Missing::kRefuse}},
        "rows that lack a value: few leaves out up to a tenth of the log");
  }

  void apply(tabular::LogOptions& options) const {
    options.missing = missing_;
    for (const std::string& text : columns_) name_columns(text, options.columns);
  }

 private:
  std::vector<std::string> columns_;
  tabular::Missing missing_ = tabular::Missing::kSkipFew;
};

}  // namespace wireloom::tools
