#include <algorithm>

#include "cli/run_options.h"
#include "cli/run_output.h"
#include "cli/subcommands.h"
#include "families/families.h"
#include "runner/supervisor.h"
#include "support/files.h"
#include "support/terminal.h"

namespace clgauge::cli {
namespace {

struct Request {
  RunOptions run;
  OutputOptions output;
  int processes = 1;
  bool lists_rows = false;
};

run::Job JobFor(const RunOptions& options, int processes) {
  // Time that the user has asked to be spent is no sign of a hang.
  const Duration duration = options.ParsedDuration();
  return {.worker = options.WorkerCommand(),
          .timeout_seconds = options.timeout_seconds,
          .allowance_seconds = duration.iterations ? 0 : WallSecondsFor(duration.Enough()),
          .processes = processes};
}

void ListRows(const RunOptions& options) {
  run::Job job = JobFor(options, 1);
  job.worker.emplace_back(kPlanOnlyOption);
  job.minds_other_load = false;
  run::Supervise(job, {.planned = [](const results::Document& plan) {
                   for (const results::Row& row : plan.rows) Print(row.name + '\n');
                 }});
}

results::Document RunOnDevice(const Request& request) {
  RunOutput output(request.output);
  const auto show_progress = [&](const run::Progress& progress) {
    const std::string process =
        request.processes > 1 ? fmt::format("run {} of {}, ", progress.process + 1, request.processes) : "";
    ShowProgress(fmt::format("[{}{}/{}] {}", process, progress.finished_rows, progress.planned_rows,
                             progress.current));
  };
  const auto show_rows = [&](const results::Document& so_far) {
    output.Advance(so_far, request.processes == 1);
  };
  results::Document document =
      run::Supervise(JobFor(request.run, request.processes),
                     {.planned = [&](const results::Document& plan) { output.Begin(plan); },
                      .began = show_progress,
                      .advanced = show_rows});
  if (request.run.kernel.empty()) document.findings = FindingsOf(families::All(), document);
  output.End(document);
  return document;
}

// Each device gets a request of its own, and result.json becomes result-0.json, result-1.json...
std::vector<Request> ForEachDevice(const Request& request) {
  if (request.run.device != kAllDevices) return {request};
  std::vector<Request> requests;
  for (const std::string& index : run::AskForDevices(JobFor(request.run, 1))) {
    Request& own = requests.emplace_back(request);
    own.run.device = index;
    std::filesystem::path& file = own.output.file;
    if (file.empty() || IsStream(file)) continue;
    file.replace_filename(fmt::format("{}-{}{}", file.stem().string(), index, file.extension().string()));
  }
  return requests;
}

bool HasFailure(const results::Document& document) {
  return std::ranges::count(document.rows, results::Outcome::kFailed, &results::Row::outcome) > 0;
}

// One unusable device does not cost the others their turn.
ExitStatus RunOnDevices(const std::vector<Request>& requests) {
  const bool for_people = requests[0].output.display_format == "console";
  ExitStatus status = ExitStatus::kSuccess;
  std::vector<results::Document> runs;
  for (const Request& request : requests) {
    try {
      if (for_people && !runs.empty()) Print("\n");
      runs.push_back(RunOnDevice(request));
      if (HasFailure(runs.back())) status = std::max(status, ExitStatus::kFailure);
    } catch (const UsageError& error) {
      if (requests.size() == 1) throw;
      Note(fmt::format("clgauge: device {}: {}", request.run.device, error.what()));
      status = ExitStatus::kUsage;
    }
  }
  if (for_people && runs.size() > 1) Print(results::SideBySide(runs));
  return status;
}

}  // namespace

Subcommand Run() {
  const auto request = std::make_shared<Request>();
  Subcommand command{
      .summary =
          "Measures why an OpenCL kernel is slow: slow and fast variants side by side on your device, each "
          "verified.\nWithout a subcommand it runs the suite.",
      .examples =
          "Examples:\n"
          "  clgauge --quick\n"
          "  clgauge --benchmark_filter=^matmul/ --set n=1000,2048 --benchmark_out=result.json\n"
          "  clgauge explain stencil",
      .options = {{"--runs", "Run in N fresh processes, into one result", &request->processes, "N"}}};
  for (const std::vector<Option>& options : {request->run.Options(), request->output.Options()}) {
    command.options.insert(command.options.end(), options.begin(), options.end());
  }
  command.options.push_back(
      BenchmarkOption("list_tests", "List the rows, and run none", &request->lists_rows));
  command.run = [request] {
    const std::vector<Request> requests = ForEachDevice(*request);
    if (!request->lists_rows) return RunOnDevices(requests);
    for (const Request& own : requests) ListRows(own.run);
    return ExitStatus::kSuccess;
  };
  return command;
}

}  // namespace clgauge::cli
