#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "families/families.h"
#include "model/selection.h"

// Every variant of every family, at small and odd sizes.
namespace clgauge {

inline std::vector<AxisValue> TestValues(const Axis& axis) {
  if (!axis.test_values.empty()) return axis.test_values;
  if (!axis.words.empty()) return {axis.words.begin(), axis.words.end()};
  std::vector<AxisValue> values;
  for (const std::int64_t size : {1, 3, 131}) values.emplace_back(std::clamp(size, axis.least, axis.most));
  return values;
}

inline std::vector<PlannedRow> TestRows(const Family& family) {
  std::vector<Sweep> sweeps;
  sweeps.reserve(family.axes.size());
  for (const Axis& axis : family.axes) sweeps.push_back({axis.name, TestValues(axis)});
  std::vector<PlannedRow> rows;
  for (const Point& point : Grid(sweeps)) {
    for (const Variant& variant : family.variants) {
      const PlannedRow row(family, variant, point);
      if (std::ranges::count(rows, row.name, &PlannedRow::name) == 0) rows.push_back(row);
    }
  }
  return rows;
}

// The real device, described as one of this type, so that families choose their kernels for that type.
inline Device Posing(Device device, DeviceType type) {
  device.type = type;
  device.compute_units = std::min<std::size_t>(device.compute_units, 2);
  if (type == DeviceType::kGpu) {
    device.float_vector_width = 1;
    device.shares_host_memory = false;
    device.local_memory_bytes = std::min<std::size_t>(device.local_memory_bytes, 48 << 10);
    device.max_group_size = std::min<std::size_t>(device.max_group_size, 1024);
  }
  return device;
}

// The only excuses for a row that a family refuses to describe.
inline bool MayBeUnsupported(const PlannedRow& row, const Device& device) {
  const std::string& variant = row.variant->name;
  if (variant == "clblast" || variant == "openblas") return true;  // optional libraries
  if (variant == "matrix_unit") return device.nvidia_compute_capability < 80;
  return !device.has_fp64 && row.point.Has("type") && row.point.Word("type") == "f64";
}

// Throws Unsupported if the row has no such excuse.
inline std::optional<Case> DescribeIfSupported(const PlannedRow& row, const Device& device) try {
  return row.Describe(device);
} catch (const Unsupported&) {
  if (!MayBeUnsupported(row, device)) throw;
  return std::nullopt;
}

inline std::vector<const Family*> EachFamily() {
  std::vector<const Family*> each;
  for (const Family& family : families::All()) each.push_back(&family);
  return each;
}

}  // namespace clgauge
