#pragma once

#include <string>
#include <vector>

#include "model/family.h"

namespace clgauge {

// One variant at one point. It points into its family, which must outlive it.
struct PlannedRow {
  // `point` has a value for each axis that the variant uses; others are dropped.
  PlannedRow(const Family& family, const Variant& variant, const Point& point);

  RowId Id() const { return {family->name, variant->name, point}; }
  bool is_baseline() const { return variant->name == family->baseline; }

  // The family and the point's axes that shape the problem. Rows with equal ones share inputs and oracle.
  std::string ProblemName() const;

  Problem DescribeProblem(const Device& device) const;
  Case Describe(const Device& device) const;  // may throw Unsupported

  const Family* family;
  const Variant* variant;
  Point point;
  std::string name;
  bool has_default_point = true;
};

struct Selection {
  std::string filter;                 // as --benchmark_filter
  std::vector<std::string> settings;  // each as AXIS=V[,V...]
  bool quick = false;
};

// The selected rows, problem by problem and with each problem's baseline first. Throws UsageError for a
// setting that cannot be used, and if no row is selected.
std::vector<PlannedRow> PlanRows(const std::vector<Family>& families, const Device& device,
                                 const Selection& selection);

}  // namespace clgauge
