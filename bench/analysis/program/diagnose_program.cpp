#include "analysis/program/diagnose_program.h"

#include <algorithm>
#include <filesystem>
#include <functional>
#include <span>
#include <utility>
#include <variant>

#include "analysis/experiments/language.h"
#include "analysis/program/time_sharing.h"
#include "analysis/tune/captured_workload.h"
#include "analysis/tune/contracts.h"
#include "description/writer.h"
#include "opencl/program_cache.h"
#include "support/stopwatch.h"
#include "support/text.h"

namespace clgauge::analysis {
namespace {

namespace fs = std::filesystem;

constexpr double kShortestDiagnosis = 5;  // seconds

// The program's own file with this text, if one lies near the current folder.
std::optional<fs::path> FileWith(const std::string& text) {
  constexpr int kDeepest = 3;
  constexpr std::size_t kMostEntries = 20000;
  std::error_code failure;
  fs::recursive_directory_iterator entry(".", fs::directory_options::skip_permission_denied, failure);
  for (std::size_t seen = 0; seen < kMostEntries && entry != fs::recursive_directory_iterator(); ++seen) {
    if (entry.depth() >= kDeepest || entry->path().filename().string().starts_with('.'))
      entry.disable_recursion_pending();
    try {
      // A program may pass its file with a last line end more or less.
      if (entry->is_regular_file(failure) && entry->file_size(failure) + 2 - text.size() <= 4 &&
          Trim(ReadFile(entry->path())) == Trim(text))
        return entry->path();
    } catch (const UsageError&) {  // NOLINT(bugprone-empty-catch): a file that cannot be read is not the one
    }
    entry.increment(failure);
  }
  return std::nullopt;
}

// The capture is gone when the report is read. Source that the program holds as a string gets a copy in the
// user's cache, so that a finding's line can be opened.
std::optional<fs::path> LastingFileWith(const std::string& name, const std::string& text) try {
  if (std::optional<fs::path> own = FileWith(text)) return own;
  const fs::path folder = opencl::ProgramCache::DefaultFolder() / "sources" /
                          fmt::format("{:016x}", std::hash<std::string>()(text));
  std::error_code failure;
  fs::create_directories(folder, failure);
  fs::permissions(folder, fs::perms::owner_all, failure);
  const fs::path copy = folder / fs::path(name).filename();
  ReplaceFile(copy, text);
  return copy;
} catch (const UsageError&) {
  return std::nullopt;
}

Workload Resolved(Worker& worker, const profile::DescribedLaunch& launch) {
  const Description description = ReadDescription(launch.description);
  ValueOrError<Workload> resolved =
      worker.Resolve(description, description.AllPoints().front(), std::string(kFirstVariant));
  if (const auto* error = std::get_if<RowError>(&resolved)) throw Error("{}", error->message);
  return std::get<Workload>(std::move(resolved));
}

Changed KeepingFree(const profile::Varied& varied, Changed change) {
  if (FixesWhatVaried(change.terms, varied))
    throw Unsupported("it would make a constant of what varies in the program");
  return change;
}

Diagnosis DiagnoseCaptured(const profile::CapturedKernel& kernel, const Allowance& allowance,
                           DiagnoseSettings settings) {
  if (!kernel.device) throw Error("clgauge does not see its device");
  const Stopwatch watch;
  Worker worker(allowance.worker);
  source::FrontEnd front_end(WithDefaultLanguage(worker));
  Workload workload = Resolved(worker, kernel.launches.front());
  try {
    PoisonOutputs(front_end, workload);
    workload.problem.checks.clear();
    if (!kernel.launches.front().changes_memory) FillFloats("rand(0.5, 1)", workload);
  } catch (
      const Unsupported&) {  // NOLINT(bugprone-empty-catch): without Clang, the capture's own check stays
  }
  std::vector<Workload> others;
  for (const profile::DescribedLaunch& launch : std::span(kernel.launches).subspan(1))
    others.push_back(Resolved(worker, launch));

  settings.budget_seconds = std::max(allowance.seconds - watch.Seconds(), allowance.seconds / 2);
  settings.progress = allowance.progress;
  settings.is_captured = true;
  // A cure is made for all captured launches together, and timed on the first.
  settings.apply = [&](const Experiment& experiment, const Workload& first) {
    if (experiment.effect == Effect::kGivesBound) return experiment.apply(first);
    Workload all = first;
    for (const Workload& other : others) AppendLaunches(other, all);
    Changed change = KeepingFree(kernel.varied, experiment.apply(all));
    change.workload.problem = first.problem;
    change.workload.procedure.written = first.procedure.written;
    change.workload.procedure.steps.resize(first.procedure.steps.size());
    return change;
  };
  Diagnosis diagnosis = Diagnose(worker, front_end, workload, settings);
  if (diagnosis.error && diagnosis.findings.empty())
    throw Error("its captured launch fails: {}", diagnosis.error->message);
  diagnosis.paths.clear();
  for (const auto& [name, text] : diagnosis.texts) {
    if (const std::optional<fs::path> file = LastingFileWith(name, text))
      diagnosis.paths[name] = PathToOpen(*file);
  }
  for (Finding& finding : diagnosis.findings) finding.kernel = kernel.name;
  return diagnosis;
}

}  // namespace

DiagnoseSettings ForCapture(const Description& description, const Workload& workload,
                            DiagnoseSettings settings) {
  const std::vector<std::string> names = VariedIn(description);
  const auto has = [&](const std::string& name) { return std::ranges::count(names, name) > 0; };
  profile::Varied varied{
      .global = has("the global size"), .local = has("the local size"), .offset = has("the global offset")};
  for (const auto& [kernel, parameters] : workload.procedure.parameter_names) {
    for (std::size_t index = 0; index < parameters.size(); ++index) {
      if (has(parameters[index]) || has(fmt::format("argument {}", index))) varied.arguments.push_back(index);
    }
  }
  settings.is_captured = true;
  settings.apply = [varied](const Experiment& experiment, const Workload& launch) {
    return KeepingFree(varied, experiment.apply(launch));
  };
  return settings;
}

ProgramDiagnosis DiagnoseProgram(const profile::Invocation& program, const std::vector<std::string>& only,
                                 const WorkerSettings& worker, const DiagnoseSettings& settings) {
  Stopwatch watch;
  const CostlyKernels costly(program, only, settings.progress);
  const double seconds = std::max(settings.budget_seconds - watch.Lap(), settings.budget_seconds / 2);

  ProgramDiagnosis result{.profile = costly.profile()};
  for (const CostlyKernel& kernel : costly.kernels())
    result.kernels.push_back(
        {kernel, std::nullopt, kernel.captured.launches.empty() ? "" : "the time ran out (--budget)"});
  ShareTime(costly.kernels(), {worker, seconds, settings.progress}, kShortestDiagnosis,
            [&](std::size_t index, const Allowance& allowance) {
              DiagnosedKernel& kernel = result.kernels[index];
              try {
                kernel.diagnosis = DiagnoseCaptured(kernel.captured, allowance, settings);
                kernel.obstacle.clear();
              } catch (const Error& error) {
                kernel.obstacle = OneLine(error.what());
              }
              return true;
            });
  return result;
}

}  // namespace clgauge::analysis
