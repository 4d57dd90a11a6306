#include "analysis/tune/tune.h"

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "cli/run_options.h"
#include "cli/subcommands.h"
#include "contract/text/c_header.h"
#include "contract/text/file.h"
#include "description/writer.h"
#include "output/tuning/tuning.h"
#include "support/files.h"
#include "support/terminal.h"

namespace clgauge::cli {
namespace {

namespace fs = std::filesystem;

struct TuneArguments {
  fs::path file;
  std::vector<std::string> words;  // of a program, in place of the file
  std::vector<std::string> only;
  double stop_after_seconds = kNoTimeout;
  std::vector<std::string> settings;
  fs::path folder;
  Format format = Format::kTable;
  bool is_exact = false;
  bool relaxes_accuracy = false;
  analysis::TuneSettings tune{.worker = {.timeout_seconds = 20, .is_quiet = true}};
};

bool IsTaken(const fs::path& folder) {
  std::error_code unreadable;
  return fs::exists(fs::symlink_status(folder, unreadable)) &&
         !(fs::is_directory(folder, unreadable) && fs::is_empty(folder, unreadable));
}

// One that is new or empty, so that nothing is ever replaced.
fs::path OutputFolder(const TuneArguments& arguments, const std::string& stem) {
  fs::path folder = arguments.folder;
  if (folder.empty()) {
    const std::string name = stem + "-tuned";
    folder = name;
    for (int number = 2; IsTaken(folder); ++number) folder = fmt::format("{}-{}", name, number);
  }
  if (IsTaken(folder))
    throw UsageError("-o {}: tune replaces no file, so name a folder that is new or empty", folder.string());
  fs::path first_new = fs::absolute(folder) / contract::kContractsFile;
  while (!fs::exists(first_new.parent_path())) first_new = first_new.parent_path();
  RequireWritable(first_new);
  return folder;
}

void AddContracts(const std::vector<contract::Contract>& contracts, DescriptionFolder& folder) {
  std::map<std::string, std::string> files = contract::StoredFiles(contracts);
  const std::vector<std::string> stems = contract::FileStems(contracts);
  for (std::size_t index = 0; index < stems.size(); ++index)
    files[stems[index] + ".h"] = CHeader(contracts[index], stems[index]);
  for (auto& [name, text] : files) {
    if (!folder.texts.try_emplace(name, std::move(text)).second)
      throw UsageError("tune would write {}, and one of your files has that name; rename it", name);
  }
}

contract::Permission Granted(const TuneArguments& arguments) {
  using enum contract::Permission;
  if (arguments.is_exact && arguments.relaxes_accuracy)
    throw UsageError("give --exact or --relax-accuracy, not both");
  if (arguments.is_exact) return kNone;
  return arguments.relaxes_accuracy ? kPrecision : kRounding;
}

analysis::TuneSettings SettingsOf(const TuneArguments& arguments, const std::string& name) {
  analysis::TuneSettings settings = arguments.tune;
  settings.granted = Granted(arguments);
  settings.progress = [name](std::string_view activity) {
    ShowProgress(fmt::format("{}: {}", name, activity));
  };
  return settings;
}

ExitStatus TuneWholeProgram(const TuneArguments& arguments) {
  if (!arguments.settings.empty() || arguments.tune.knobs_only)
    throw UsageError("--set and --knobs-only are for a description, and a program has none");
  const std::string name = fs::path(arguments.words.front()).filename();
  const fs::path folder = OutputFolder(arguments, name);
  const analysis::TuneSettings settings = SettingsOf(arguments, name);
  source::FindFrontEnd();
  Note(fmt::format("clgauge runs {} to its end, at most {} times, with no input and its output hidden.",
                   OneLine(name), analysis::kMostRuns));
  const analysis::ProgramTuning tuning = analysis::TuneProgram(
      {.words = arguments.words, .is_quiet = true, .stop_after_seconds = arguments.stop_after_seconds},
      arguments.only, settings);

  const output::TunedFiles files{.folder = folder, .page = folder / "report.html"};
  DescriptionFolder written;
  AddContracts(tuning.Contracts(), written);
  written.texts[files.page.filename()] = output::ProgramPage(tuning, name);
  written.WriteTo(folder);
  for (const std::string& warning : tuning.warnings) Warn(warning);
  Print(arguments.format == Format::kJson
            ? output::ProgramJson(tuning, files)
            : output::TextOf(output::ProgramSections(tuning, arguments.words, files), arguments.format));
  return tuning.was_interrupted ? ExitStatus::kInterrupted : ExitStatus::kSuccess;
}

ExitStatus TuneDescription(const TuneArguments& arguments) {
  if (!arguments.only.empty() || arguments.stop_after_seconds != kNoTimeout)
    throw UsageError("--only and --stop-after are for a program: clgauge tune -- PROGRAM");
  Description description = ReadDescription(arguments.file);
  description.Set(arguments.settings);
  const fs::path folder = OutputFolder(arguments, arguments.file.stem());
  const analysis::TuneSettings settings = SettingsOf(arguments, description.name);
  const analysis::Tuning tuning = analysis::Tune(description, settings);

  const fs::path name = description.file.filename();
  const output::TunedFiles files{folder, folder / name, folder / name.stem().concat(".html")};
  DescriptionFolder written = DescribeTuned(description, tuning.point, tuning.original, tuning.plain);
  AddContracts(tuning.contracts, written);
  written.texts[files.page.filename()] = output::TuningPage(tuning, files);
  written.WriteTo(folder);
  for (const std::string& warning : tuning.warnings) Warn(warning);
  Print(arguments.format == Format::kJson
            ? output::TuningJson(tuning, files)
            : output::TextOf(output::TuningSections(tuning, files, true), arguments.format));
  return tuning.ending == analysis::Tuning::Ending::kInterrupted ? ExitStatus::kInterrupted
                                                                 : ExitStatus::kSuccess;
}

ExitStatus RunTune(const TuneArguments& arguments) try {
  if (arguments.file.empty() == arguments.words.empty())
    throw UsageError(
        "name a description, or else a program: clgauge tune FILE.toml, or clgauge tune -- PROGRAM "
        "[ARGUMENT...]");
  if (arguments.tune.worker.device == kAllDevices)
    throw UsageError("--device all: tune takes one device at a time");
  return arguments.file.empty() ? TuneWholeProgram(arguments) : TuneDescription(arguments);
} catch (const analysis::FailsAsWritten& failure) {
  Note(fmt::format("clgauge: {}", failure.what()));
  return ExitStatus::kFailure;
}

}  // namespace

Subcommand Tune() {
  const auto arguments = std::make_shared<TuneArguments>();
  analysis::TuneSettings& tune = arguments->tune;
  return {
      .name = "tune",
      .summary = "Makes your program or your kernel faster, verified for every launch",
      .examples =
          "Examples:\n"
          "  clgauge tune -- ./app input.png\n"
          "  clgauge use app-tuned -- ./app other.png\n"
          "  clgauge tune blur.toml --set n=4096 --budget 20 -o faster",
      .options = {{.names = "FILE.toml",
                   .help = "A kernel's description; or else, after --, a program and its arguments",
                   .target = &arguments->file},
                  {.names = "--word", .target = &arguments->words, .hidden = true, .follows_dashes = true},
                  {"--only", "Of a program, tune just this kernel", &arguments->only, "KERNEL"},
                  {"--stop-after", "End each run of a program with SIGTERM after this time",
                   &arguments->stop_after_seconds, "SECONDS"},
                  {"--set", "Give a param this value, or fix a knob", &arguments->settings, "PARAM=V"},
                  {"-o,--output", "A new folder for the result (default: FILE-tuned or PROGRAM-tuned)",
                   &arguments->folder, "DIR"},
                  {"--budget", "End within this time; Ctrl-C also keeps the best so far",
                   &tune.budget_seconds, "SECONDS"},
                  {"--knobs-only", "Vary only the knobs under [tune]", &tune.knobs_only},
                  {"--exact", "Change no bit of any result", &arguments->is_exact},
                  {"--relax-accuracy",
                   "Also apply what gives up precision, such as floats for double literals",
                   &arguments->relaxes_accuracy},
                  FormatOption(&arguments->format),
                  DeviceOption(&tune.worker.device),
                  {"--timeout", "Give up a build or a run that takes longer", &tune.worker.timeout_seconds,
                   "SECONDS"}},
      .run = [arguments] { return RunTune(*arguments); }};
}

}  // namespace clgauge::cli
