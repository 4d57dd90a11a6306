#include "harness/worker.h"

#include <algorithm>
#include <cstdlib>
#include <limits>

#include "harness/ceilings.h"
#include "harness/host_machine.h"
#include "results/message.h"

namespace clgauge {
namespace {

using results::Message;

void SendBegin(const std::string& name) { Message{.kind = Message::Kind::kBegin, .text = name}.Send(); }

void SendDoubts(Gauge& gauge) {
  for (const std::string& doubt : gauge.TakeDoubts())
    Message{.kind = Message::Kind::kDoubt, .text = doubt}.Send();
}

void LeaveIfTainted(const Mishap& mishap) {
  if (mishap.taints_process) std::_Exit(EXIT_FAILURE);  // destructors might hang or crash
}

// The best of a few short repetitions, since a ceiling that a passing disturbance has lowered would flatter
// every row.
void MeasureCeiling(Gauge& gauge, const std::string& ceiling, const PlannedRow& probe) {
  constexpr int kRepetitions = 3;
  constexpr double kSecondsEach = 0.04;
  SendBegin(ceiling);
  std::vector<results::Row> rows;
  const std::optional<Mishap> mishap = Attempt([&] {
    gauge.Open(probe);
    for (int i = 0; i < kRepetitions; ++i) {
      gauge.Restart();
      rows.push_back(gauge.Extend(std::numeric_limits<std::size_t>::max(), kSecondsEach));
    }
    const results::Fields shared = gauge.Close();
    for (results::Row& row : rows) {
      row.name = probe.name;
      row.fields.Merge(shared);
    }
  });
  if (mishap) rows = {mishap->AsRow(probe.name)};
  Message{.kind = Message::Kind::kCeiling, .text = ceiling, .document = {.rows = rows}}.Send();
  if (mishap) LeaveIfTainted(*mishap);
  gauge.Abandon();
}

void MeasureCeilings(Gauge& gauge, const Assignment& assignment, const std::vector<PlannedRow>& pending,
                     const Device& device) {
  if (assignment.ceiling_families.empty()) return;
  const std::set<std::string> needed = NeededCeilings(assignment.rows, device);
  std::vector<std::pair<std::string, PlannedRow>> probes;
  for (const auto& [ceiling, probe] : CeilingProbes(assignment.ceiling_families, device)) {
    const bool comes_anyway = std::ranges::count(pending, probe.name, &PlannedRow::name) > 0;
    if (needed.contains(ceiling) && !assignment.finished.contains(ceiling) && !comes_anyway) {
      probes.emplace_back(ceiling, probe);
    }
  }
  // The device and the host then share each problem's inputs.
  std::ranges::sort(probes, {}, [](const auto& probe) { return probe.second.ProblemName(); });
  for (const auto& [ceiling, probe] : probes) MeasureCeiling(gauge, ceiling, probe);
}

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

void MeasureAndSend(Workbench& workbench, const Assignment& assignment) {
  std::vector<PlannedRow> pending = assignment.rows;
  std::erase_if(pending, [&](const PlannedRow& row) { return assignment.finished.contains(row.name); });
  Gauge gauge(workbench, assignment.timeout_seconds, assignment.first_use_command);
  MeasureCeilings(gauge, assignment, pending, workbench.device());

  const auto send_rows = [&](const std::vector<results::Row>& rows) {
    SendDoubts(gauge);
    Message{.kind = Message::Kind::kRows, .document = {.rows = rows}}.Send();
  };
  const auto send_mishap = [&](const std::string& name, const Mishap& mishap) {
    send_rows({mishap.AsRow(name)});
    LeaveIfTainted(mishap);
  };
  RunBenchmarks(pending, gauge, assignment.duration,
                {.begins = SendBegin, .ends = send_rows, .fails = send_mishap});
  gauge.CheckForDrift();
  SendDoubts(gauge);
}

}  // namespace clgauge
