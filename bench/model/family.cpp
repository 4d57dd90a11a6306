#include "model/family.h"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <variant>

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

// Of several, the last that takes the problem's largest buffer. The others prepare for it, or tidy up.
std::string MainKernel(const Case& described) {
  std::string kernel;
  std::size_t most_bytes = 0;
  for (const Launch* launch : described.method.Launches()) {
    for (const Argument& argument : launch->arguments) {
      const auto* name = std::get_if<std::string>(&argument);
      for (const Buffer& buffer : described.problem.buffers) {
        if (name == nullptr || buffer.name != *name || buffer.bytes() < most_bytes) continue;
        most_bytes = buffer.bytes();
        kernel = launch->kernel;
      }
    }
  }
  return kernel;
}

std::optional<Lesson> LessonOf(const Technique& technique, const Family& family, const Readings& readings,
                               const Device& device) {
  const auto rows = technique.AppliesTo(device) ? RowsOf(technique, readings) : std::nullopt;
  if (!rows) return std::nullopt;
  const auto& [cure, slow] = *rows;
  Lesson lesson{technique.id, technique.advice, cure.id, slow.id, cure.Rate() / slow.Rate(), technique.file};
  if (technique.is_on_host || !technique.file.empty()) return lesson;

  const Variant& variant = *std::ranges::find(family.variants, technique.cure, &Variant::name);
  const Case described = PlannedRow(family, variant, cure.id.point).Describe(device);
  lesson.file = "kernels/" + described.method.program.files.back();
  lesson.kernel = MainKernel(described);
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
