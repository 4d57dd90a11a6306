#include "runner/supervisor.h"

#include <algorithm>
#include <map>
#include <optional>
#include <set>

#include "description/resolve.h"
#include "runner/ceiling_log.h"
#include "runner/client.h"
#include "runner/described_rows.h"
#include "runner/other_load.h"
#include "runner/precompile_all.h"
#include "support/terminal.h"

namespace clgauge {
namespace {

namespace fs = std::filesystem;

// The selected rows of the suite, or of the user's descriptions.
class Rows {
 public:
  Rows(const Job& job, const std::vector<Family>& suite)
      : descriptions_(ReadDescriptions(job.descriptions, job.selection.settings)),
        selection_(job.selection),
        families_(suite) {
    if (descriptions_.empty()) return;
    selection_.settings.clear();  // the descriptions have taken them
    families_.resize(descriptions_.size());
    std::ranges::transform(descriptions_, families_.begin(), OutlineOf);
  }

  std::vector<RunRow> Plan(const Device& device) {
    planned_ = PlanRows(families_, device, selection_);
    std::vector<RunRow> rows;
    std::size_t problem = 0;  // the index of its first row, which is a baseline if it has one
    for (std::size_t i = 0; i < planned_.size(); ++i) {
      if (planned_[i].ProblemName() != planned_[problem].ProblemName()) problem = i;
      RunRow& row = rows.emplace_back(RunRow{.id = planned_[i].Id(), .problem = problem});
      for (std::size_t other = problem; planned_[other].is_baseline() && !planned_[i].is_baseline();
           ++other) {
        if (planned_[i].point.Includes(planned_[other].point)) row.baseline = other;
      }
    }
    return rows;
  }

  const std::vector<PlannedRow>& planned() const { return planned_; }

  std::map<std::string, std::string> Questions() const {
    std::map<std::string, std::string> questions;
    for (const Family& family : families_) questions[family.name] = family.question;
    return questions;
  }

  // Resolves a user's row anew each time: a sweep's workloads can be too large to keep, and a new worker then
  // builds before the row's --timeout starts. In a sweep, a combination that does not build is one more that
  // the device cannot run.
  ValueOrError<RowToMeasure> Request(std::size_t index, Worker& worker) const {
    const PlannedRow& row = planned_[index];
    if (descriptions_.empty())
      return RowToMeasure{.id = row.Id(), .has_default_point = row.has_default_point};
    const Description& description = descriptions_[static_cast<std::size_t>(row.family - families_.data())];
    ValueOrError<Workload> resolved = worker.Resolve(description, row.point, row.variant->name);
    if (auto* workload = std::get_if<Workload>(&resolved))
      return RowToMeasure{.id = row.Id(), .workload = std::move(*workload)};
    RowError error = std::get<RowError>(resolved);
    if (error.kind == RowError::Kind::kBuildFailure) error.kind = RowError::Kind::kUnsupported;
    return error;
  }

  // Finds any mistake in the descriptions before a row runs. Returns the files that they read.
  std::vector<fs::path> Validate(Worker& worker) const {
    if (descriptions_.empty()) return {};
    std::set<fs::path> inputs;
    const auto add = [&](const std::vector<fs::path>& files) { inputs.insert(files.begin(), files.end()); };
    for (const Description& description : descriptions_) add(InputFiles(description));
    std::vector<RowError> skips;
    for (std::size_t i = 0; i < planned_.size(); ++i) {
      ShowProgress(fmt::format("[building {}/{}] {}", i + 1, planned_.size(), planned_[i].name));
      const ValueOrError<RowToMeasure> request = Request(i, worker);
      if (const auto* row = std::get_if<RowToMeasure>(&request)) {
        add(InputFiles(*row->workload));
      } else if (std::get<RowError>(request).is_skip()) {
        skips.push_back(std::get<RowError>(request));
      }
    }
    if (skips.size() == planned_.size())
      throw UsageError("{}: {}", planned_[0].family->name, skips[0].message);
    return {inputs.begin(), inputs.end()};
  }

 private:
  std::vector<Description> descriptions_;
  Selection selection_;
  std::vector<Family> families_;
  std::vector<PlannedRow> planned_;
};

std::vector<fs::path> FilesIn(const fs::path& folder) {
  if (folder.empty()) return {};
  return {fs::recursive_directory_iterator(folder, fs::directory_options::skip_permission_denied), {}};
}

class Supervisor {
 public:
  Supervisor(const Job& job, const Rows& rows, Run& run, const Observer& observer)
      : job_(job), rows_(rows), run_(run), observer_(observer) {
    if (job.measures_ceilings) ceilings_ = AllCeilings();
  }

  void MeasureAll(Worker& worker) {
    // The library can interleave only the rows that it gets at once.
    const std::size_t at_once = job_.worker.flags.interleaves ? run_.rows.size() : 1;
    for (std::size_t first = 0; first < run_.rows.size(); first += at_once)
      Measure(first, first + at_once, worker);
    for (const std::string& warning : worker.TakeWarnings()) AddWarning(warning);
  }

  void AddWarning(const std::string& warning) {
    if (std::ranges::count(run_.warnings, warning) > 0) return;
    Warn(warning);
    run_.warnings.push_back(warning);
  }

 private:
  void Measure(std::size_t begin, std::size_t end, Worker& worker) {
    std::vector<RowToMeasure> requests;
    std::vector<std::size_t> indices;
    for (std::size_t row = begin; row < end; ++row) {
      ValueOrError<RowToMeasure> request = rows_.Request(row, worker);
      if (const auto* error = std::get_if<RowError>(&request)) {
        Keep(row, {.error = *error});
      } else {
        requests.push_back(std::get<RowToMeasure>(std::move(request)));
        indices.push_back(row);
      }
    }
    worker.Benchmark(
        std::move(requests), ceilings_, [&](std::size_t i) { observer_.began(indices[i]); },
        [&](std::size_t i, Measurement measurement) { Keep(indices[i], std::move(measurement)); });
  }

  void Keep(std::size_t row, Measurement measurement) {
    for (const std::string& warning : measurement.remarks.warnings) {
      if (warned_of_.insert(warning).second) Warn(warning);
    }
    run_.rows[row].measurements.push_back(std::move(measurement));
    NoteCeilings(run_, row);
    observer_.ended(row);
  }

  const Job& job_;
  const Rows& rows_;
  Run& run_;
  const Observer& observer_;
  std::set<Ceiling> ceilings_;  // to measure
  std::set<std::string> warned_of_;
};

}  // namespace

std::vector<RowId> ListRows(const Job& job, const std::vector<Family>& suite) {
  Rows rows(job, suite);
  std::vector<RowId> ids;
  for (RunRow& row : rows.Plan(Worker(job.worker).device())) ids.push_back(std::move(row.id));
  return ids;
}

void Supervise(const Job& job, const std::vector<Family>& suite, Run& run, const Observer& observer) {
  const OtherLoad load;
  Rows rows(job, suite);
  std::optional<Worker> worker(std::in_place, job.worker);
  run = {.machine = worker->machine(),
         .is_of_suite = job.descriptions.empty(),
         .flushes_cache = job.worker.flushes_cache,
         .processes = static_cast<std::size_t>(job.processes),
         .questions = rows.Questions(),
         .rows = rows.Plan(worker->device())};
  observer.planned(run.is_of_suite ? FilesIn(job.worker.kernel_dir) : rows.Validate(*worker));

  if (run.is_of_suite) PrecompileAll(rows.planned(), *worker, job.worker);
  Supervisor supervisor(job, rows, run, observer);
  for (int process = 0; process < job.processes; ++process) {
    if (!worker) worker.emplace(job.worker);
    supervisor.MeasureAll(*worker);
    worker.reset();
  }
  if (const std::optional<std::string> warning = load.Warning()) supervisor.AddWarning(*warning);
  run.is_complete = true;
}

}  // namespace clgauge
