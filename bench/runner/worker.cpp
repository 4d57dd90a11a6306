#include "runner/worker.h"

#include <algorithm>
#include <cstdlib>
#include <limits>

#include "measure/ceilings.h"
#include "measure/host_machine.h"
#include "results/message.h"
#include "results/ratios.h"

namespace clgauge {
namespace {

using results::Message;

void SendBegin(const std::string& name) { Message{.kind = Message::Kind::kBegin, .text = name}.Send(); }

void SendDoubts(Sampler& sampler) {
  for (const std::string& doubt : sampler.TakeDoubts())
    Message{.kind = Message::Kind::kDoubt, .text = doubt}.Send();
}

void LeaveIfTainted(const RowError& mishap) {
  if (mishap.taints_process) std::_Exit(EXIT_FAILURE);  // destructors might hang or crash
}

// Measures ceilings with rows that were not selected.
class CeilingKeeper {
 public:
  CeilingKeeper(Sampler& sampler, const std::vector<Family>& families, const Device& device)
      : sampler_(sampler) {
    if (!families.empty()) probes_ = CeilingProbes(families, device);
  }

  // Those of `ceilings` that none of the `pending` rows will measure.
  void MeasureFirst(const std::set<std::string>& ceilings, const std::vector<PlannedRow>& pending) {
    std::vector<std::string> missing;
    for (const auto& [ceiling, probe] : probes_) {
      const bool comes_anyway = std::ranges::count(pending, probe.name, &PlannedRow::name) > 0;
      if (ceilings.contains(ceiling) && !comes_anyway) missing.push_back(ceiling);
    }
    // The device and the host then share each problem's inputs.
    std::ranges::sort(missing, {},
                      [this](const std::string& name) { return probes_.at(name).ProblemName(); });
    for (const std::string& ceiling : missing) Measure(ceiling);
  }

  // A shared machine's speed comes and goes. When a row beats its ceiling, the ceiling is measured again
  // at once, while the better conditions last.
  void Review(const std::vector<results::Row>& rows) {
    constexpr double kBeaten = 1.1;
    constexpr int kMostRetries = 4;
    for (const results::Row& row : rows) results::NoteCeiling(known_, row);
    for (const results::Row& row : rows) {
      const std::optional<results::Bound> bound = results::TightestBound(known_, row);
      if (!bound || bound->fraction <= kBeaten || !probes_.contains(bound->ceiling)) continue;
      if (++retries_[bound->ceiling] <= kMostRetries) Measure(bound->ceiling);
      return;
    }
  }

 private:
  // In a few short repetitions, of which the best counts.
  void Measure(const std::string& ceiling) {
    constexpr int kRepetitions = 3;
    constexpr double kSecondsEach = 0.04;
    const PlannedRow& probe = probes_.at(ceiling);
    SendBegin(ceiling);
    std::vector<results::Row> rows;
    const std::optional<RowError> mishap = Attempt([&] {
      sampler_.Open(probe);
      for (int i = 0; i < kRepetitions; ++i) {
        sampler_.Restart();
        rows.push_back(sampler_.Extend(std::numeric_limits<std::size_t>::max(), kSecondsEach));
      }
      const results::Fields shared = sampler_.Close();
      for (results::Row& row : rows) {
        row.name = probe.name;
        row.fields.Merge(shared);
        results::NoteCeiling(known_, row);
      }
    });
    if (mishap) rows = {mishap->AsRow(probe.name)};
    Message{.kind = Message::Kind::kCeiling, .text = ceiling, .document = {.rows = rows}}.Send();
    if (mishap) LeaveIfTainted(*mishap);
    sampler_.Abandon();
  }

  Sampler& sampler_;
  std::map<std::string, PlannedRow> probes_;
  results::Fields known_;  // as in a result's context
  std::map<std::string, int> retries_;
};

}  // namespace

void SendPlan(const std::vector<PlannedRow>& rows, const Device& device) {
  results::Document plan{.context = DescribeRun(device)};
  for (const PlannedRow& row : rows) {
    plan.rows.push_back({.name = row.name});
    plan.rows.back().fields.Set(results::kGroupKey, row.ProblemName());
    if (plan.findings.empty() || plan.findings.back().family != row.family->name) {
      plan.findings.push_back({.family = row.family->name, .question = row.family->question});
    }
  }
  Message{.kind = Message::Kind::kPlan, .document = plan}.Send();
}

void MeasureAndSend(DeviceContext& context, const Assignment& assignment) {
  std::vector<PlannedRow> pending = assignment.rows;
  std::erase_if(pending, [&](const PlannedRow& row) { return assignment.finished.contains(row.name); });
  Sampler sampler(context, assignment.timeout_seconds, assignment.first_use_command);
  CeilingKeeper ceilings(sampler, assignment.ceiling_families, context.device());
  if (!assignment.ceiling_families.empty()) {
    std::set<std::string> needed = NeededCeilings(pending, context.device());
    for (const std::string& name : assignment.finished) needed.erase(name);
    ceilings.MeasureFirst(needed, pending);
  }

  const auto send_rows = [&](const std::vector<results::Row>& rows) {
    ceilings.Review(rows);
    SendDoubts(sampler);
    Message{.kind = Message::Kind::kRows, .document = {.rows = rows}}.Send();
  };
  const auto send_mishap = [&](const std::string& name, const RowError& mishap) {
    send_rows({mishap.AsRow(name)});
    LeaveIfTainted(mishap);
  };
  RunBenchmarks(pending, sampler, assignment.duration,
                {.begins = SendBegin, .ends = send_rows, .fails = send_mishap});
  sampler.CheckForDrift();
  SendDoubts(sampler);
}

}  // namespace clgauge
