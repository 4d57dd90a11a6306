#include <memory>

#include "cli/diagnosis_text.h"
#include "cli/run_options.h"
#include "cli/subcommands.h"
#include "description/experiment_names.h"
#include "runner/supervisor.h"
#include "support/terminal.h"
#include "support/text.h"

namespace clgauge::cli {
namespace {

struct DiagnoseOptions {
  RunOptions run{.runs_experiments = true, .timeout_seconds = 20, .min_time = "0.02", .interleave = true};
  Format format = Format::kTable;
};

results::Document RunRound(RunOptions options, const Round& round) {
  options.selection.filter = fmt::format("^[^/]*/({})/", round.variants);
  options.repetitions = round.repetitions;
  options.no_ceilings |= !round.with_ceilings;
  // Experiments take turns with the kernel as written, so load costs only certainty.
  return run::Supervise({.worker = options.WorkerCommand(),
                         .timeout_seconds = options.timeout_seconds,
                         .minds_other_load = false},
                        {.began = [](const run::Progress& progress) { ShowProgress(progress.current); }});
}

ExitStatus RunDiagnose(const DiagnoseOptions& options) {
  if (options.run.device == kAllDevices)
    throw UsageError("--device all: diagnose takes one device at a time");
  const Evidence evidence = GatherEvidence([&](const Round& round) { return RunRound(options.run, round); });
  const Observation& as_written = evidence.AsWritten();
  if (as_written.outcome == results::Outcome::kSkipped) {
    throw UsageError("this device cannot run {}: {}", evidence.name.family, OneLine(as_written.message));
  }
  if (!as_written.timed()) {
    Note(fmt::format("clgauge: {} fails as written: {}", evidence.name.family, OneLine(as_written.message)));
    return ExitStatus::kFailure;
  }
  if (as_written.fields.Has(fact::kWeakCheck)) Warn(as_written.fields.Text(fact::kWeakCheck));
  Print(DiagnosisText(evidence, options.format));
  return ExitStatus::kSuccess;
}

}  // namespace

Subcommand Diagnose() {
  const auto options = std::make_shared<DiagnoseOptions>();
  Subcommand command{.name = "diagnose",
                     .summary = "Experiments on your own kernel, and says what limits it",
                     .examples =
                         "Examples:\n"
                         "  clgauge diagnose blur.toml\n"
                         "  clgauge diagnose blur.toml --set n=4096 --format json",
                     .options = {{.names = "FILE.toml",
                                  .help = "The kernel's description",
                                  .target = &options->run.kernel,
                                  .required = true},
                                 {"--set", "Give a param this value; of a list, the first is taken",
                                  &options->run.selection.settings, "PARAM=V"},
                                 FormatOption(&options->format)},
                     .run = [options] { return RunDiagnose(*options); }};
  for (const Option& option : options->run.Options()) {
    if (option.names == "--device" || option.names == "--timeout" || option.names == "--no-ceilings") {
      command.options.push_back(option);
    }
  }
  return command;
}

}  // namespace clgauge::cli
