#include <memory>

#include "cli/subcommands.h"
#include "cli/tracking_options.h"
#include "report/page.h"
#include "support/files.h"
#include "support/joined.h"
#include "support/terminal.h"
#include "support/text.h"

namespace clgauge::cli {
namespace {

struct ReportArguments {
  std::vector<std::string> paths;
  std::filesystem::path output;
  tracking::Settings settings;
};

ExitStatus RunReport(const ReportArguments& arguments) {
  // "-o *.json", with the page's name forgotten, would replace a result.
  if (Lowercase(arguments.output.extension().string()) == ".json") {
    throw UsageError("-o {}: the page is HTML, and that is the name of a result", arguments.output.string());
  }
  RequireWritable(arguments.output);
  const report::Contents contents =
      report::Gather({arguments.paths.begin(), arguments.paths.end()}, tracking::Project(arguments.settings));
  RequireDistinct(arguments.output, contents.inputs);
  for (const std::string& reason : contents.left_out) Warn("left out: " + OneLine(reason));
  ReplaceFile(arguments.output, report::RenderPage(contents));
  return ExitStatus::kSuccess;
}

}  // namespace

Subcommand Report() {
  const auto arguments = std::make_shared<ReportArguments>();
  return {.name = "report",
          .summary = "Writes results and histories as one HTML page, which needs no network",
          .examples =
              "Examples:\n"
              "  clgauge report run.json -o report.html\n"
              "  clgauge report cpu.json gpu.json results/history -o report.html",
          .options = Joined({{{.names = "PATH",
                               .help = "Result files, shown side by side; folders, shown as histories",
                               .target = &arguments->paths,
                               .required = true},
                              {.names = "-o,--output",
                               .help = "The page to write",
                               .target = &arguments->output,
                               .value_name = "FILE",
                               .required = true}},
                             RuleOptions(&arguments->settings)}),
          .run = [arguments] { return RunReport(*arguments); }};
}

}  // namespace clgauge::cli
