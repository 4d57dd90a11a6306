#include "analysis/tune/tune.h"

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "cli/run_options.h"
#include "cli/subcommands.h"
#include "description/writer.h"
#include "output/tuning/tuning.h"
#include "support/files.h"
#include "support/terminal.h"

namespace clgauge::cli {
namespace {

namespace fs = std::filesystem;

struct TuneArguments {
  fs::path file;
  std::vector<std::string> settings;
  fs::path folder;
  Format format = Format::kTable;
  analysis::TuneSettings tune{.worker = {.timeout_seconds = 20}};
};

bool IsTaken(const fs::path& folder) {
  std::error_code unreadable;
  return fs::exists(fs::symlink_status(folder, unreadable)) &&
         !(fs::is_directory(folder, unreadable) && fs::is_empty(folder, unreadable));
}

// One that is new or empty, so that nothing is ever replaced.
fs::path OutputFolder(const TuneArguments& arguments) {
  fs::path folder = arguments.folder;
  if (folder.empty()) {
    const std::string name = arguments.file.stem().string() + "-tuned";
    folder = name;
    for (int number = 2; IsTaken(folder); ++number) folder = fmt::format("{}-{}", name, number);
  }
  if (IsTaken(folder))
    throw UsageError("-o {}: tune replaces no file, so name a folder that is new or empty", folder.string());
  fs::path first_new = fs::absolute(folder) / arguments.file.filename();
  while (!fs::exists(first_new.parent_path())) first_new = first_new.parent_path();
  RequireWritable(first_new);
  return folder;
}

ExitStatus RunTune(const TuneArguments& arguments) {
  if (arguments.tune.worker.device == kAllDevices)
    throw UsageError("--device all: tune takes one device at a time");
  Description description = ReadDescription(arguments.file);
  description.Set(arguments.settings);
  const fs::path folder = OutputFolder(arguments);
  analysis::TuneSettings settings = arguments.tune;
  settings.progress = [&](std::string_view activity) {
    ShowProgress(fmt::format("{}: {}", description.name, activity));
  };
  const analysis::Tuning tuning = analysis::Tune(description, settings);

  const fs::path name = description.file.filename();
  const output::TunedFiles files{folder / name, folder / name.stem().concat(".patch"),
                                 folder / name.stem().concat(".html")};
  DescriptionFolder written =
      DescribeChanged(description, tuning.point, std::string(kFirstVariant), tuning.plain, tuning.tuned);
  written.texts[files.patch.filename()] = tuning.patch;
  written.texts[files.page.filename()] = output::TuningPage(tuning, files);
  written.WriteTo(folder);
  for (const std::string& warning : tuning.warnings) Warn(warning);
  Print(arguments.format == Format::kJson
            ? output::TuningJson(tuning, files)
            : output::TextOf(output::TuningSections(tuning, files, true), arguments.format));
  return tuning.ending == analysis::Tuning::Ending::kInterrupted ? ExitStatus::kInterrupted
                                                                 : ExitStatus::kSuccess;
}

}  // namespace

Subcommand Tune() {
  const auto arguments = std::make_shared<TuneArguments>();
  analysis::TuneSettings& tune = arguments->tune;
  return {.name = "tune",
          .summary = "Writes a faster version of your kernel, verified, with a patch",
          .examples =
              "Examples:\n"
              "  clgauge tune blur.toml\n"
              "  clgauge tune blur.toml --set n=4096 --budget 20 -o faster",
          .options = {{.names = "FILE.toml",
                       .help = "The kernel's description",
                       .target = &arguments->file,
                       .required = true},
                      {"--set", "Give a param this value, or fix a knob", &arguments->settings, "PARAM=V"},
                      {"-o,--output", "A new folder for the result (default: FILE-tuned)", &arguments->folder,
                       "DIR"},
                      {"--budget", "End within this time; Ctrl-C also keeps the best so far",
                       &tune.budget_seconds, "SECONDS"},
                      {"--knobs-only", "Vary only the knobs under [tune]", &tune.knobs_only},
                      {"--relax-accuracy", "Also apply what gives up accuracy, such as -cl-fast-relaxed-math",
                       &tune.relaxes_accuracy},
                      FormatOption(&arguments->format),
                      DeviceOption(&tune.worker.device),
                      {"--timeout", "Give up a build or a run that takes longer",
                       &tune.worker.timeout_seconds, "SECONDS"}},
          .run = [arguments] {
            try {
              return RunTune(*arguments);
            } catch (const analysis::FailsAsWritten& failure) {
              Note(fmt::format("clgauge: {}", failure.what()));
              return ExitStatus::kFailure;
            }
          }};
}

}  // namespace clgauge::cli
