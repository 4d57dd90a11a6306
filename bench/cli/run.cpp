#include <algorithm>
#include <exception>
#include <optional>

#include "cli/run_options.h"
#include "cli/subcommands.h"
#include "families/families.h"
#include "output/lessons.h"
#include "output/winners.h"
#include "runner/client.h"
#include "support/files.h"
#include "support/interrupt.h"
#include "support/terminal.h"

namespace clgauge::cli {
namespace {

// Shows one device's run and keeps its file, as the rows come in.
class RunOutput {
 public:
  RunOutput(const RunOptions& options, const clgauge::Run& run)
      : options_(options), run_(run), console_(run) {
    if (!options.file.empty()) file_.emplace(options.file, options.file_format, options.document, run);
  }

  void Begin(const std::vector<std::filesystem::path>& inputs) {
    RequireDistinct(options_.file, inputs);
    if (is_for_people()) Print(console_.Opening());
  }

  void ShowWorkOn(std::size_t row) const {
    ShowProgress(
        fmt::format("[{}/{}] {}", finished_, run_.rows.size() * run_.processes, run_.rows[row].id.Name()));
  }

  void Add(std::size_t row) {
    ++finished_;
    try {
      if (file_) file_->AddLatestOf(row);
    } catch (const UsageError& error) {
      if (!std::exchange(has_failed_to_save_, true)) Warn(fmt::format("{}; the run goes on", error.what()));
    }
    if (is_for_people()) Print(console_.Advance());
  }

  void Save() const {
    if (file_ && finished_ > 0) file_->WriteWhole();
  }

  void Show() {
    DocumentOptions shown = options_.document;
    shown.has_aggregates_only |= options_.displays_aggregates_only;
    Print(is_for_people() ? console_.Rest() + console_.Closing(options_.prints_findings)
                          : Render(run_, options_.display_format, shown));
  }

 private:
  bool is_for_people() const { return options_.display_format == RunFormat::kConsole; }

  const RunOptions& options_;
  const clgauge::Run& run_;
  Console console_;
  std::optional<RunFile> file_;
  std::size_t finished_ = 0;
  bool has_failed_to_save_ = false;
};

void Conclude(clgauge::Run& run) {
  if (!run.is_of_suite) {
    run.findings = NameWinners(run);
    return;
  }
  const std::vector<FamilyFindings> findings = FindingsOf(families::All(), run);
  run.lessons = RankLessons(findings);
  run.findings = InWords(findings);
}

clgauge::Run RunOnDevice(const RunOptions& options) {
  clgauge::Run run;
  RunOutput output(options, run);
  try {
    Supervise(options.WholeJob(), families::All(), run,
              {.planned = [&](const std::vector<std::filesystem::path>& inputs) { output.Begin(inputs); },
               .began = [&](std::size_t row) { output.ShowWorkOn(row); },
               .ended = [&](std::size_t row) { output.Add(row); }});
  } catch (const Interrupted&) {
    output.Save();
    throw;
  }
  Conclude(run);
  // The file first, since a closed pipe ends the program at once; but a failure to save loses no row.
  try {
    output.Save();
  } catch (const UsageError&) {
    output.Show();
    throw;
  }
  output.Show();
  return run;
}

// Each device gets options of its own, and result.json becomes result-0.json, result-1.json...
std::vector<RunOptions> ForEachDevice(const RunOptions& options) {
  if (options.job.worker.device != kAllDevices) return {options};
  std::vector<RunOptions> each;
  for (const std::string& index : AllDevices()) {
    RunOptions& own = each.emplace_back(options);
    own.job.worker.device = index;
    if (own.file.empty() || IsStream(own.file)) continue;
    own.file.replace_filename(
        fmt::format("{}-{}{}", own.file.stem().string(), index, own.file.extension().string()));
  }
  return each;
}

ExitStatus StatusOf(const clgauge::Run& run) {
  const std::vector<Reading> readings = run.Readings();
  const auto has_failed = [](const Reading& reading) {
    return !reading.is_timed() && !reading.measurement->error->is_skip();
  };
  if (std::ranges::any_of(readings, has_failed)) return ExitStatus::kFailure;
  if (!run.is_of_suite && std::ranges::none_of(readings, &Reading::is_timed)) {
    throw UsageError("no row can run on this device: {}", readings[0].measurement->error->message);
  }
  return ExitStatus::kSuccess;
}

// One unusable device does not cost the others their turn.
ExitStatus RunOnDevices(const std::vector<RunOptions>& each) {
  const bool for_people = each.at(0).display_format == RunFormat::kConsole;
  ExitStatus status = ExitStatus::kSuccess;
  std::vector<clgauge::Run> runs;
  for (const RunOptions& options : each) {
    try {
      if (for_people && !runs.empty()) Print("\n");
      status = std::max(status, StatusOf(runs.emplace_back(RunOnDevice(options))));
    } catch (const UsageError& error) {
      if (each.size() == 1) throw;
      Note(fmt::format("clgauge: device {}: {}", options.job.worker.device, error.what()));
      status = ExitStatus::kUsage;
    }
  }
  if (for_people && runs.size() > 1) Print(SideBySide(runs));
  return status;
}

ExitStatus ListRows(const std::vector<RunOptions>& each) {
  for (const RunOptions& options : each) {
    for (const RowId& row : clgauge::ListRows(options.WholeJob(), families::All())) Print(row.Name() + '\n');
  }
  return ExitStatus::kSuccess;
}

}  // namespace

Subcommand Run() {
  const auto options = std::make_shared<RunOptions>();
  return {
      .summary =
          "Measures why OpenCL code is slow on your device.\nWithout a subcommand it runs the suite: slow "
          "and fast variants of "
          "many kernels side by side, each verified.",
      .examples =
          "Examples:\n"
          "  clgauge --quick                     what each technique is worth on this device\n"
          "  clgauge profile -- ./app            where a program's time goes\n"
          "  clgauge diagnose blur.toml          why a kernel is slow\n"
          "  clgauge --benchmark_filter=^matmul/ --set n=1000,2048 --benchmark_out=result.json",
      .options = options->Options(),
      .run = [options] { return (options->lists_rows ? ListRows : RunOnDevices)(ForEachDevice(*options)); }};
}

}  // namespace clgauge::cli
