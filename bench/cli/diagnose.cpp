#include "analysis/diagnose/diagnose.h"

#include <algorithm>
#include <filesystem>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include <fmt/format.h>

#include "analysis/experiments/language.h"
#include "cli/run_options.h"
#include "cli/subcommands.h"
#include "description/resolve.h"
#include "output/diagnosis/diagnosis.h"
#include "support/files.h"
#include "support/terminal.h"
#include "support/text.h"

namespace clgauge::cli {
namespace {

struct DiagnoseArguments {
  std::filesystem::path file;
  std::vector<std::string> settings;
  std::string variant{kFirstVariant};
  std::filesystem::path page;
  Format format = Format::kTable;
  bool with_experiments = false;
  bool no_ceilings = false;
  double budget_seconds = analysis::DiagnoseSettings().budget_seconds;
  WorkerSettings worker{.timeout_seconds = 20, .is_quiet = true};
};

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

ExitStatus RunDiagnose(const DiagnoseArguments& arguments) {
  if (arguments.worker.device == "all") throw UsageError("--device all: diagnose takes one device at a time");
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
  const analysis::Diagnosis diagnosis = analysis::Diagnose(
      worker, front_end, std::get<Workload>(resolved),
      {.budget_seconds = arguments.budget_seconds,
       .measures_ceilings = !arguments.no_ceilings,
       .progress = [&](std::string_view activity) { ShowProgress(fmt::format("{}: {}", name, activity)); }});
  if (diagnosis.error && diagnosis.findings.empty()) return ReportFailure(name, *diagnosis.error);
  for (const std::string& warning : diagnosis.warnings) Warn(warning);
  Print(arguments.format == Format::kJson
            ? output::DiagnosisJson(diagnosis)
            : output::DiagnosisText(diagnosis, name, arguments.format, arguments.with_experiments));
  if (has_page) ReplaceFile(arguments.page, output::DiagnosisPage(diagnosis, name));
  return diagnosis.counts.out_of_bounds.empty() ? ExitStatus::kSuccess : ExitStatus::kFailure;
}

}  // namespace

Subcommand Diagnose() {
  const auto arguments = std::make_shared<DiagnoseArguments>();
  return {.name = "diagnose",
          .summary = "Finds why your kernel is slow: the line, the cause, its measured cost and a cure",
          .examples =
              "Examples:\n"
              "  clgauge diagnose blur.toml\n"
              "  clgauge diagnose blur.toml --set n=4096 -o blur.html",
          .options = {{.names = "FILE.toml",
                       .help = "The kernel's description",
                       .target = &arguments->file,
                       .required = true},
                      {"--set", "Give a param this value; of a list, the first is taken",
                       &arguments->settings, "PARAM=V"},
                      {"--variant", "Which of the description's variants to diagnose", &arguments->variant,
                       "NAME"},
                      {"-o,--output", "Also write a page with the source, its counts and the roofline",
                       &arguments->page, "FILE.html"},
                      {"--experiments", "Also list every experiment, and what was ruled out",
                       &arguments->with_experiments},
                      FormatOption(&arguments->format),
                      {"--budget", "Leave out the less likely experiments, to end in about this time",
                       &arguments->budget_seconds, "SECONDS"},
                      DeviceOption(&arguments->worker.device),
                      {"--timeout", "Give up a build or a run that takes longer",
                       &arguments->worker.timeout_seconds, "SECONDS"},
                      NoCeilingsOption(&arguments->no_ceilings)},
          .run = [arguments] { return RunDiagnose(*arguments); }};
}

}  // namespace clgauge::cli
