#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "families/families.h"
#include "model/selection.h"
#include "support/text.h"

// Runs that never took place, on devices that are not here.
namespace clgauge::families {

inline Device MadeUpGpu() {
  return {.name = "gpu",
          .type = DeviceType::kGpu,
          .has_fp64 = true,
          .compute_units = 80,
          .max_group_size = 1024,
          .local_memory_bytes = 48 << 10,
          .global_memory_bytes = std::size_t{32} << 30,
          .max_buffer_bytes = std::size_t{8} << 30};
}

// As in a phone: a little less than 2 GB, and tight limits.
inline Device MadeUpSmallGpu() {
  return {.name = "small_gpu",
          .type = DeviceType::kGpu,
          .shares_host_memory = true,
          .compute_units = 4,
          .max_group_size = 64,
          .local_memory_bytes = 16 << 10,
          .global_memory_bytes = 2000 << 20,
          .max_buffer_bytes = 500 << 20};
}

inline Device MadeUpCpu() {
  Device cpu = MadeUpGpu();
  cpu.name = "cpu";
  cpu.type = DeviceType::kCpu;
  cpu.shares_host_memory = true;
  cpu.float_vector_width = 8;
  cpu.cache_bytes = 32 << 20;
  return cpu;
}

inline const Family& FamilyNamed(std::string_view name) {
  return *std::ranges::find(All(), name, &Family::name);
}

// Its time is all spent on the build.
inline RunRow MadeUpRow(const PlannedRow& row, const Device& device, double seconds) {
  const Repetition repetition{.seconds = seconds, .phases = {{Phase::kBuild, seconds}, {Phase::kKernel, 0}}};
  return {.id = row.Id(),
          .measurements = {
              {.repetitions = {repetition},
               .work = row.DescribeProblem(device).work,
               .remarks = {.figures = {{"error_ulp", 1 / seconds}, {"compiler_start_seconds", 1}}}}}};
}

// Links each row to the baseline at its point.
inline Run MadeUpRun(const Device& device, std::vector<RunRow> rows) {
  for (RunRow& row : rows) {
    const auto baseline = std::ranges::find_if(rows, [&](const RunRow& other) {
      return other.id.variant == "tbb" && other.id.family == row.id.family &&
             other.id.point.Agrees(row.id.point);
    });
    if (baseline != rows.end() && &*baseline != &row) row.baseline = baseline - rows.begin();
  }
  return {.machine = {.device = device}, .rows = std::move(rows)};
}

// The selected rows of the whole suite, each of which takes `seconds()`.
inline Run MadeUpRun(const Device& device, const Selection& selection,
                     const std::function<double()>& seconds) {
  std::vector<RunRow> rows;
  for (const PlannedRow& row : PlanRows(All(), device, selection))
    rows.push_back(MadeUpRow(row, device, seconds()));
  return MadeUpRun(device, std::move(rows));
}

// Seconds, by a row's name from the variant to the last axis: "local/items:1". A row of zero was skipped.
using Times = std::vector<std::pair<std::string, double>>;

inline FamilyFindings FindingsFor(std::string_view family_name, const Device& device, const Times& times) {
  const Family& family = FamilyNamed(family_name);
  std::vector<RunRow> rows;
  for (const auto& [name, seconds] : times) {
    const std::vector<std::string> parts = Split(name, '/');
    Point point;
    for (const std::string& part : std::span(parts).subspan(1)) {
      const std::vector<std::string> pair = Split(part, ':');
      point = point.With(pair[0], std::ranges::find(family.axes, pair[0], &Axis::name)->Parse(pair[1]));
    }
    const Variant& variant = *std::ranges::find(family.variants, parts[0], &Variant::name);
    rows.push_back(MadeUpRow({family, variant, point}, device, seconds));
    if (seconds == 0) rows.back().measurements[0].error = RowError{RowError::Kind::kUnsupported};
  }
  const std::vector<FamilyFindings> found = FindingsOf(All(), MadeUpRun(device, std::move(rows)));
  return found.empty() ? FamilyFindings() : found.front();
}

}  // namespace clgauge::families
