#include "analysis/diagnose/diagnose.h"

#include <algorithm>
#include <filesystem>
#include <memory>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include <fmt/format.h>

#include "analysis/experiments/language.h"
#include "cli/run_options.h"
#include "cli/subcommands.h"
#include "description/resolve.h"
#include "description/writer.h"
#include "output/diagnosis/diagnosis.h"
#include "support/files.h"
#include "support/stopwatch.h"
#include "support/terminal.h"
#include "support/text.h"

namespace clgauge::cli {
namespace {

constexpr double kBudgetOfProgram = 60;

struct DiagnoseArguments {
  std::filesystem::path file;
  std::vector<std::string> words;  // of a program, in place of the file
  std::vector<std::string> only;
  double stop_after_seconds = kNoTimeout;
  std::vector<std::string> settings;
  std::string variant{kFirstVariant};
  std::filesystem::path page;
  Format format = Format::kTable;
  bool prints_warnings = false;  // as a compiler does, in place of the format
  bool with_experiments = false;
  bool no_ceilings = false;
  double budget_seconds = kNoTimeout;  // for the default
  WorkerSettings worker{.timeout_seconds = 20, .is_quiet = true};
};

Option DiagnosisFormatOption(DiagnoseArguments* arguments) {
  Option option = FormatOption(&arguments->format);
  option.help = "One of table, markdown, json or gcc, which gives file:line: warning: text [id]";
  option.target = [arguments, common = std::get<Converter>(option.target)](const std::string& name) {
    arguments->prints_warnings = name == "gcc";
    try {
      if (!arguments->prints_warnings) common(name);
    } catch (const UsageError&) {
      throw UsageError("--format: '{}' is not table, markdown, json or gcc", name);
    }
  };
  return option;
}

analysis::DiagnoseSettings DiagnoseSettingsOf(const DiagnoseArguments& arguments, const std::string& name) {
  analysis::DiagnoseSettings settings{
      .timeout_seconds = arguments.worker.timeout_seconds,
      .measures_ceilings = !arguments.no_ceilings,
      .progress = [name](std::string_view activity) { ShowProgress(fmt::format("{}: {}", name, activity)); }};
  if (!arguments.words.empty()) settings.budget_seconds = kBudgetOfProgram;
  if (arguments.budget_seconds != kNoTimeout) settings.budget_seconds = arguments.budget_seconds;
  return settings;
}

// Of a description or of a program.
template <typename AnyDiagnosis>
void PrintDiagnosis(const DiagnoseArguments& arguments, const AnyDiagnosis& diagnosis,
                    const std::string& name) {
  if (arguments.prints_warnings) {
    Print(output::DiagnosisWarnings(diagnosis, arguments.file.empty() ? name : arguments.file.string()));
  } else if (arguments.format == Format::kJson) {
    Print(output::DiagnosisJson(diagnosis));
  } else {
    Print(output::DiagnosisText(diagnosis, name, arguments.format, arguments.with_experiments));
  }
  if (!arguments.page.empty()) ReplaceFile(arguments.page, output::DiagnosisPage(diagnosis, name));
}

ExitStatus DiagnoseWholeProgram(const DiagnoseArguments& arguments) try {
  if (!arguments.settings.empty() || arguments.variant != kFirstVariant)
    throw UsageError("--set and --variant are for a description, and a program has none");
  const std::string name = std::filesystem::path(arguments.words.front()).filename();
  if (!arguments.page.empty()) {
    std::vector<std::filesystem::path> inputs(arguments.words.begin(), arguments.words.end());
    inputs.push_back(FindProgram(arguments.words.front()));
    RequireDistinct(arguments.page, inputs);
    RequireWritable(arguments.page);
  }
  source::FindFrontEnd();
  Note(fmt::format("clgauge runs {} twice, with no input and its output hidden.", OneLine(name)));
  const analysis::ProgramDiagnosis program = analysis::DiagnoseProgram(
      {.words = arguments.words, .is_quiet = true, .stop_after_seconds = arguments.stop_after_seconds},
      arguments.only, arguments.worker, DiagnoseSettingsOf(arguments, name));
  std::set<std::string> warnings;
  std::vector<std::filesystem::path> sources;
  bool is_faulty = false;
  for (const analysis::DiagnosedKernel& kernel : program.kernels) {
    if (!kernel.diagnosis) continue;
    warnings.insert(kernel.diagnosis->warnings.begin(), kernel.diagnosis->warnings.end());
    for (const auto& [file, path] : kernel.diagnosis->paths) sources.emplace_back(path);
    is_faulty = is_faulty || !kernel.diagnosis->counts.out_of_bounds.empty();
  }
  if (!arguments.page.empty()) RequireDistinct(arguments.page, sources);
  for (const std::string& warning : warnings) Warn(warning);
  PrintDiagnosis(arguments, program, name);
  return is_faulty ? ExitStatus::kFailure : ExitStatus::kSuccess;
} catch (const analysis::FailsAsWritten& failure) {
  Note(fmt::format("clgauge: {}", failure.what()));
  return ExitStatus::kFailure;
}

// "blur n:4096"
std::string DiagnosedName(const Description& description, const std::string& variant, const Point& point) {
  return Trim((variant == kFirstVariant ? description.name : description.name + '/' + variant) + ' ' +
              point.Text());
}

void RequireDiagnosable(const Description& description, const std::string& name) {
  const auto variant = std::ranges::find(description.variants, name, &VariantEntry::name);
  if (variant == description.variants.end()) {
    throw UsageError("--variant {}: the variants are {}", name, Join(description.VariantNames(), ", "));
  }
  if (variant->host) throw UsageError("--variant {}: that is C++, and diagnose reads OpenCL kernels", name);
}

// A device that cannot run the kernel, or a kernel that does not build, is for the user to mend.
ExitStatus ReportFailure(const std::string& name, const RowError& error) {
  if (error.is_skip()) throw UsageError("this device cannot run {}: {}", name, error.message);
  if (error.kind == RowError::Kind::kBuildFailure) throw UsageError("{}", error.message);
  Note(fmt::format("clgauge: {} fails as written: {}", name, OneLine(error.message)));
  return ExitStatus::kFailure;
}

ExitStatus DiagnoseDescription(const DiagnoseArguments& arguments) {
  const Stopwatch watch;
  if (!arguments.only.empty() || arguments.stop_after_seconds != kNoTimeout)
    throw UsageError("--only and --stop-after are for a program: clgauge diagnose -- PROGRAM");
  Description description = ReadDescription(arguments.file);
  description.Set(arguments.settings);
  RequireDiagnosable(description, arguments.variant);
  const bool has_page = !arguments.page.empty();
  if (has_page) {
    RequireDistinct(arguments.page, InputFiles(description));
    RequireWritable(arguments.page);
  }
  const std::filesystem::path front_end_path = source::FindFrontEnd();

  const Point point = description.AllPoints().front();
  const std::string name = DiagnosedName(description, arguments.variant, point);
  ShowProgress(name + ": building");
  clgauge::Worker worker(arguments.worker);
  const ValueOrError<Workload> resolved = worker.Resolve(description, point, arguments.variant);
  if (const auto* error = std::get_if<RowError>(&resolved)) return ReportFailure(name, *error);
  if (has_page) RequireDistinct(arguments.page, InputFiles(std::get<Workload>(resolved)));

  source::FrontEnd front_end(analysis::WithDefaultLanguage(worker), front_end_path);
  analysis::DiagnoseSettings settings = DiagnoseSettingsOf(arguments, name);
  settings.budget_seconds = std::max(settings.budget_seconds - watch.Seconds(), settings.budget_seconds / 2);
  if (IsCaptured(description))
    settings = analysis::ForCapture(description, std::get<Workload>(resolved), settings);
  const analysis::Diagnosis diagnosis =
      analysis::Diagnose(worker, front_end, std::get<Workload>(resolved), settings);
  if (diagnosis.error && diagnosis.findings.empty()) return ReportFailure(name, *diagnosis.error);
  for (const std::string& warning : diagnosis.warnings) Warn(warning);
  PrintDiagnosis(arguments, diagnosis, name);
  return diagnosis.counts.out_of_bounds.empty() ? ExitStatus::kSuccess : ExitStatus::kFailure;
}

ExitStatus RunDiagnose(const DiagnoseArguments& arguments) {
  if (arguments.file.empty() == arguments.words.empty())
    throw UsageError(
        "name a description, or else a program: clgauge diagnose FILE.toml, or clgauge diagnose -- PROGRAM "
        "[ARGUMENT...]");
  if (arguments.worker.device == kAllDevices)
    throw UsageError("--device all: diagnose takes one device at a time");
  return arguments.file.empty() ? DiagnoseWholeProgram(arguments) : DiagnoseDescription(arguments);
}

}  // namespace

Subcommand Diagnose() {
  const auto arguments = std::make_shared<DiagnoseArguments>();
  return {
      .name = "diagnose",
      .summary = "Finds why your kernel is slow: the line, the cause, its measured cost and a cure",
      .examples =
          "Examples:\n"
          "  clgauge diagnose -- ./app input.png\n"
          "  clgauge diagnose blur.toml\n"
          "  clgauge diagnose blur.toml --set n=4096 -o blur.html",
      .options = {{.names = "FILE.toml",
                   .help = "A kernel's description; or else, after --, a program and its arguments",
                   .target = &arguments->file},
                  {.names = "--word", .target = &arguments->words, .hidden = true, .follows_dashes = true},
                  {"--only", "Of a program, diagnose just this kernel", &arguments->only, "KERNEL"},
                  {"--stop-after", "End each run of a program with SIGTERM after this time",
                   &arguments->stop_after_seconds, "SECONDS"},
                  {"--set", "Give a param this value; of a list, the first is taken", &arguments->settings,
                   "PARAM=V"},
                  {"--variant", "Which of the description's variants to diagnose", &arguments->variant,
                   "NAME"},
                  {"-o,--output", "Also write a page with the source, its counts and the roofline",
                   &arguments->page, "FILE.html"},
                  {"--experiments", "Also list every experiment, and how the other causes fared",
                   &arguments->with_experiments},
                  DiagnosisFormatOption(arguments.get()),
                  {"--budget",
                   "Leave out the less likely experiments, to end in about this time (default: 20, and 60 "
                   "for a program)",
                   &arguments->budget_seconds, "SECONDS"},
                  DeviceOption(&arguments->worker.device),
                  {"--timeout", "Give up a build or a run that takes longer",
                   &arguments->worker.timeout_seconds, "SECONDS"},
                  NoCeilingsOption(&arguments->no_ceilings)},
      .run = [arguments] { return RunDiagnose(*arguments); }};
}

}  // namespace clgauge::cli
