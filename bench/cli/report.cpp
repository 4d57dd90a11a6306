#include <memory>

#include "cli/subcommands.h"
#include "report/page.h"
#include "support/files.h"
#include "support/terminal.h"
#include "support/text.h"
#include "tracking/rules.h"

namespace clgauge::cli {
namespace {

namespace fs = std::filesystem;

struct Arguments {
  std::vector<std::string> paths;
  fs::path output;
  std::string threshold = "5%";
};

ExitStatus Execute(const Arguments& arguments) {
  // "-o *.json", with the page's name forgotten, would replace a result.
  if (Lowercase(arguments.output.extension().string()) == ".json") {
    throw UsageError("-o {}: the page is HTML, and that is the name of a result", arguments.output.string());
  }
  for (const std::string& path : arguments.paths) {
    std::error_code absent;
    if (fs::equivalent(path, arguments.output, absent)) throw UsageError("-o {}: that is an input", path);
  }
  RequireWritable(arguments.output);
  const report::Contents contents = report::Gather({arguments.paths.begin(), arguments.paths.end()},
                                                   tracking::ParseThreshold(arguments.threshold));
  for (const std::string& reason : contents.left_out) Warn("left out: " + OneLine(reason));
  ReplaceFile(arguments.output, report::RenderPage(contents));
  return ExitStatus::kSuccess;
}

}  // namespace

Subcommand Report() {
  const auto arguments = std::make_shared<Arguments>();
  return {.name = "report",
          .summary = "Writes results and histories as one HTML page, which needs no network",
          .examples =
              "Examples:\n"
              "  clgauge report run.json -o report.html\n"
              "  clgauge report cpu.json gpu.json results/history -o report.html",
          .options = {{.names = "PATH",
                       .help = "Result files, shown side by side; folders, shown as histories",
                       .target = &arguments->paths,
                       .required = true},
                      {.names = "-o,--output",
                       .help = "The page to write",
                       .target = &arguments->output,
                       .value_name = "FILE",
                       .required = true},
                      {.names = "--threshold",
                       .help = "The smallest step that a history marks",
                       .target = &arguments->threshold,
                       .value_name = "PERCENT"}},
          .run = [arguments] { return Execute(*arguments); }};
}

}  // namespace clgauge::cli
