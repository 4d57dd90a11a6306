#pragma once

#include <functional>
#include <string>
#include <vector>

#include "model/case.h"
#include "model/findings.h"
#include "model/point.h"

// A family only describes. The harness does the timing, resets, limits, verification and counters, and the
// same description feeds the benchmarks, the tests, `explain` and the findings.
namespace clgauge {

struct Variant {
  std::string name;
  std::string summary;  // for `explain`: one sentence on what it does differently
  // Gets a value for each axis that the variant uses. May throw Unsupported.
  std::function<Method(const Point&, const Device&)> method;
  std::vector<std::string> ignored_axes;  // method_only axes that its rows do without
  // Whether it runs at one of the default points, by a fixed rule; by default at all. --set then replaces
  // values in the points that are left, so a slow variant still runs at a size that the user asks for.
  std::function<bool(const Point&, const Device&)> covers;
};

// They depend on the device's type and memory limits alone, so that two runs list the same rows.
struct DefaultPoints {
  Points key;      // what the lessons and the ceilings need, and all that --quick runs
  Points further;  // the rest
};

struct Family {
  std::string name;
  std::string question;
  std::string reading;  // for `explain`: a short paragraph on how to read the rows
  std::vector<Axis> axes;
  std::function<DefaultPoints(const Device&)> points;
  std::function<Problem(const Point&, const Device&)> problem;  // gets no method_only axis
  std::vector<Variant> variants;                                // slowest first
  std::vector<Technique> techniques;
  std::vector<FactFinder> facts;
  std::string baseline = "tbb";  // the variant on the CPU that the others are set against
};

// Of each family whose rows in this run are enough for any.
std::vector<FamilyFindings> FindingsOf(const std::vector<Family>& families, const Run& run);

}  // namespace clgauge
