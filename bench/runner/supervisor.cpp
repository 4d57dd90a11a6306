#include "runner/supervisor.h"

#include <algorithm>
#include <map>
#include <set>

#include "results/keys.h"
#include "results/message.h"
#include "results/ratios.h"
#include "runner/other_load.h"
#include "support/errors.h"
#include "support/files.h"
#include "support/host.h"
#include "support/process.h"
#include "support/terminal.h"
#include "support/text.h"

namespace clgauge::run {
namespace {

using results::Message;
namespace key = results::row_key;

// For what is no row's doing, such as starting a driver: a short --timeout must not cut it off.
constexpr double kPatienceSeconds = 60;

Message Parse(const std::string& line) {
  Message message = Message::Parse(line);
  if (message.kind == Message::Kind::kRefusal) throw UsageError("{}", message.text);
  return message;
}

class Supervisor {
 public:
  Supervisor(const Job& job, const Observer& observer) : job_(job), observer_(observer) {}

  results::Document Run() {
    const OtherLoad load;
    for (progress_.process = 0; progress_.process < job_.processes; ++progress_.process) {
      finished_rows_.clear();
      finished_ceilings_.clear();
      RunWorkersToTheEnd();
    }
    if (const auto doubt = load.Doubt(); doubt && job_.minds_other_load) AddDoubt(*doubt);
    results::AddRatios(document_);
    document_.context.Erase(results::context_key::kIncomplete);
    return std::move(document_);
  }

 private:
  void RunWorkersToTheEnd() {
    for (;;) {
      const std::size_t finished_before = finished_rows_.size() + finished_ceilings_.size();
      const std::optional<Exit> exit = RunWorker();
      if (!exit) return;
      if (places_.empty())
        throw UsageError("the OpenCL driver failed to start: its process {}", exit->Describe());
      const std::string message =
          exit->timed_out ? fmt::format("timed out after {:.3g} s (see --timeout)", job_.timeout_seconds)
                          : fmt::format("crashed: its process {}", exit->Describe());
      if (!progress_.current.empty()) {
        Fail(progress_.current, message);
      } else if (finished_rows_.size() + finished_ceilings_.size() == finished_before) {
        return FailTheRest(message);  // another worker would do no better
      }
      if (finished_rows_.size() == places_.size()) return;
    }
  }

  // Returns how the worker ended, unless it finished its work.
  std::optional<Exit> RunWorker() {
    const ScratchDirectory scratch;  // the worker's temporary files too, which a kill would leave behind
    std::vector<std::string> finished(finished_rows_.begin(), finished_rows_.end());
    finished.insert(finished.end(), finished_ceilings_.begin(), finished_ceilings_.end());
    ReplaceFile(scratch.path() / "finished", Join(finished, "\n"));
    Command command{.words = job_.worker, .environment = SteadyTimingEnvironment()};
    command.words.insert(command.words.end(), {kFinishedOption, scratch.path() / "finished"});
    command.environment["TMPDIR"] = scratch.path();

    progress_.current.clear();
    ReportingChild worker(command);
    while (const std::optional<std::string> line = worker.ReadLine(Timeout())) {
      Message message = Parse(*line);
      if (message.kind == Message::Kind::kDone) return std::nullopt;
      Take(std::move(message));
    }
    return worker.exit();
  }

  double Timeout() const {
    const double least = places_.contains(progress_.current) ? 0 : kPatienceSeconds;
    return std::max(job_.timeout_seconds + job_.allowance_seconds, least);
  }

  void Take(Message message) {
    switch (message.kind) {
      case Message::Kind::kPlan:
        return TakePlan(message.document);
      case Message::Kind::kBegin:
        progress_.current = message.text;
        if (observer_.began) observer_.began(progress_);
        return;
      case Message::Kind::kRows:
        return TakeRows(std::move(message.document.rows));
      case Message::Kind::kCeiling:
        return TakeCeiling(message.text, message.document.rows);
      case Message::Kind::kDoubt:
        return AddDoubt(message.text);
      default:
        throw Error("a worker sent an unexpected message");
    }
  }

  void TakePlan(const results::Document& plan) {
    if (!places_.empty()) return;
    for (const results::Row& row : plan.rows) places_.emplace(row.name, places_.size());
    progress_.planned_rows = places_.size();
    document_.context = plan.context;
    document_.context.Set(results::context_key::kIncomplete, true);
    if (observer_.planned) observer_.planned(plan);
  }

  void TakeRows(std::vector<results::Row> rows) {
    const std::string name = rows.at(0).name;
    const std::size_t place = places_.at(name);
    for (results::Row& row : rows) {
      row.fields.Set("family_index", static_cast<double>(place));
      row.fields.Set("per_family_instance_index", 0.0);
      if (!row.fields.Has(key::kIterations)) row.fields.Set(key::kIterations, 0.0);
      if (job_.processes > 1) row.fields.Set(key::kProcess, static_cast<double>(progress_.process));
      if (row.fields.Has(key::kMeasuresCeiling))
        finished_ceilings_.insert(row.fields.Text(key::kMeasuresCeiling));
    }
    const auto position = std::ranges::upper_bound(
        document_.rows, place, {}, [this](const results::Row& row) { return places_.at(row.name); });
    document_.rows.insert(position, rows.begin(), rows.end());
    finished_rows_.insert(name);
    progress_.finished_rows = finished_rows_.size();
    progress_.current.clear();
    results::AddRatios(document_);
    if (observer_.advanced) observer_.advanced(document_);
  }

  void TakeCeiling(const std::string& ceiling, const std::vector<results::Row>& rows) {
    finished_ceilings_.insert(ceiling);
    for (const results::Row& row : rows) {
      results::NoteCeiling(document_.context, row);
      if (row.outcome != results::Outcome::kTimed) {
        Warn(fmt::format("the ceiling {} could not be measured: {}", ceiling, OneLine(row.message)));
      }
    }
    progress_.current.clear();
  }

  void Fail(const std::string& name, const std::string& message) {
    const results::Row row{.name = name, .outcome = results::Outcome::kFailed, .message = message};
    places_.contains(name) ? TakeRows({row}) : TakeCeiling(row.name, {row});
  }

  void FailTheRest(const std::string& message) {
    for (const auto& [name, place] : places_) {
      if (!finished_rows_.contains(name)) Fail(name, message);
    }
  }

  void AddDoubt(const std::string& doubt) {
    const std::string known = document_.context.Text(results::context_key::kDoubts);
    if (known.find(doubt) != std::string::npos) return;
    Warn(doubt);
    document_.context.Set(results::context_key::kDoubts, Trim(known + ' ' + doubt));
  }

  const Job& job_;
  const Observer& observer_;
  std::map<std::string, std::size_t> places_;  // each planned row's, in the plan
  std::set<std::string> finished_rows_;        // in this process
  std::set<std::string> finished_ceilings_;    // measured, or tried in vain
  Progress progress_;
  results::Document document_;
};

}  // namespace

results::Document Supervise(const Job& job, const Observer& observer) {
  return Supervisor(job, observer).Run();
}

std::vector<std::string> AskForDevices(const Job& job) {
  ReportingChild worker({.words = job.worker});
  std::vector<std::string> indices;
  while (const std::optional<std::string> line = worker.ReadLine(kPatienceSeconds)) {
    const Message message = Parse(*line);
    if (message.kind == Message::Kind::kDone) return indices;
    indices.push_back(message.text);
  }
  throw UsageError("the OpenCL driver failed to start: its process {}", worker.exit().Describe());
}

}  // namespace clgauge::run
