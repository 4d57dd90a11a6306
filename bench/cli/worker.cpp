#include "runner/worker.h"

#include <algorithm>

#include "cli/run_options.h"
#include "cli/subcommands.h"
#include "description/family.h"
#include "families/families.h"
#include "measure/cold_start.h"
#include "opencl/discovery.h"
#include "results/message.h"
#include "runner/supervisor.h"
#include "support/files.h"
#include "support/text.h"

namespace clgauge::cli {
namespace {

using results::Message;

constexpr const char* kFirstUseOption = "--first-use";

struct WorkerOptions {
  RunOptions run;
  std::filesystem::path finished;
  std::string first_use;
  bool plan_only = false;
};

void SendDevices() {
  const opencl::Inventory inventory = opencl::FindDevices();
  opencl::ChooseDevice(inventory, "");  // for its message, if there is none
  for (std::size_t i = 0; i < inventory.devices.size(); ++i) {
    if (inventory.devices[i].facts.is_simulator) continue;
    Message{.kind = Message::Kind::kDevice, .text = std::to_string(i)}.Send();
  }
}

Family UsersFamily(const RunOptions& run, DeviceContext& context) {
  Description description = ReadDescription(run.kernel);
  description.Set(run.selection.settings);
  // Without a sign of life, the builds of a long sweep would be taken for a hang.
  return MakeFamily(description, context, [] { Message{.kind = Message::Kind::kBegin}.Send(); });
}

void Work(const WorkerOptions& options) {
  const RunOptions& run = options.run;
  if (run.device == kAllDevices) return SendDevices();
  InitializeBenchmarks(run.ParsedDuration(), run.BenchmarkFlags());
  DeviceContext context(run.device, run.kernel_dir);
  const std::vector<Family> families =
      run.kernel.empty() ? families::All() : std::vector{UsersFamily(run, context)};
  Selection selection = run.selection;
  if (!run.kernel.empty()) selection.settings.clear();  // the description has taken them
  const std::vector<PlannedRow> rows = PlanRows(families, context.device(), selection);

  if (!options.first_use.empty()) {
    const auto row = std::ranges::find(rows, options.first_use, &PlannedRow::name);
    if (row == rows.end()) throw UsageError("there is no row {}", options.first_use);
    return SendFirstUse(context, *row);
  }
  SendPlan(rows, context.device());
  if (options.plan_only) return;

  const std::vector<std::string> finished = Split(ReadFile(options.finished), '\n');
  std::vector<std::string> first_use_command = run.WorkerCommand();
  first_use_command.emplace_back(kFirstUseOption);
  MeasureAndSend(context, {.rows = rows,
                           .ceiling_families = run.no_ceilings ? std::vector<Family>() : families::All(),
                           .finished = {finished.begin(), finished.end()},
                           .duration = run.ParsedDuration(),
                           .timeout_seconds = run.timeout_seconds,
                           .first_use_command = first_use_command});
}

}  // namespace

// Not for users: the process that a run starts to do its OpenCL work.
Subcommand Worker() {
  const auto options = std::make_shared<WorkerOptions>();
  Subcommand command{.name = "worker", .options = options->run.Options()};
  command.options.insert(command.options.end(), {{run::kFinishedOption, "", &options->finished},
                                                 {kFirstUseOption, "", &options->first_use},
                                                 {kPlanOnlyOption, "", &options->plan_only}});
  command.run = [options] {
    try {
      Work(*options);
      Message{.kind = Message::Kind::kDone}.Send();
    } catch (const UsageError& error) {
      Message{.kind = Message::Kind::kRefusal, .text = error.what()}.Send();
    }
    return ExitStatus::kSuccess;
  };
  return command;
}

}  // namespace clgauge::cli
