#include "model/family.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "model/selection.h"

namespace clgauge {
namespace {

std::optional<std::pair<Reading, Reading>> RowsOf(const Technique& technique, const Readings& readings) {
  if (!technique.slow_where) return readings.Pair(technique.cure, technique.slow, technique.where);
  const std::optional<Reading> cure = readings.Last(technique.cure, technique.where);
  const std::optional<Reading> slow = readings.Last(technique.slow, *technique.slow_where);
  if (!cure || !slow || cure->id.point == slow->id.point) return std::nullopt;
  return std::pair(*cure, *slow);
}

std::optional<Lesson> LessonOf(const Technique& technique, const Family& family, const Readings& readings,
                               const Device& device) {
  const auto rows = technique.AppliesTo(device) ? RowsOf(technique, readings) : std::nullopt;
  if (!rows) return std::nullopt;
  const auto& [cure, slow] = *rows;
  Lesson lesson{technique.id, technique.advice,          cure.id,
                slow.id,      cure.Rate() / slow.Rate(), technique.host_code};
  if (!technique.host_code.empty()) return lesson;

  const Variant& variant = *std::ranges::find(family.variants, technique.cure, &Variant::name);
  const Method method = PlannedRow(family, variant, cure.id.point).Describe(device).method;
  const std::vector<KernelTime>& slowest_first = cure.measurement->kernels;
  lesson.file = "kernels/" + method.program.files.back();
  lesson.kernel = slowest_first.empty() ? method.Launches().back()->kernel : slowest_first.front().kernel;
  return lesson;
}

}  // namespace

std::vector<FamilyFindings> FindingsOf(const std::vector<Family>& families, const Run& run) {
  std::vector<FamilyFindings> findings;
  for (const Family& family : families) {
    const Readings readings(run, family.name);
    FamilyFindings found{family.name};
    for (const Technique& technique : family.techniques) {
      if (auto lesson = LessonOf(technique, family, readings, run.machine.device)) {
        found.lessons.push_back(std::move(*lesson));
      }
    }
    for (const FactFinder& find : family.facts) {
      if (std::optional<Fact> fact = find(readings)) found.facts.push_back(std::move(*fact));
    }
    if (!found.lessons.empty() || !found.facts.empty()) findings.push_back(std::move(found));
  }
  return findings;
}

}  // namespace clgauge
