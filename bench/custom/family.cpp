#include "custom/family.h"

#include <algorithm>

#include "custom/experiments.h"
#include "custom/oracle.h"
#include "support/terminal.h"

namespace clgauge::custom {
namespace {

// Keeps one plan, since rows come point by point and a plan can hold many thousands of launches.
class Planner {
 public:
  Planner(Description description, Workbench& workbench)
      : description_(std::move(description)), workbench_(&workbench) {}

  const std::shared_ptr<const Plan>& At(const Point& at) {
    if (!plan_ || at != point_) {
      plan_ = std::make_shared<const Plan>(MakePlan(description_, at, *workbench_));
      point_ = at;
    }
    return plan_;
  }

 private:
  Description description_;
  Workbench* workbench_;
  Point point_;
  std::shared_ptr<const Plan> plan_;
};

Family WithoutVariants(const Description& description, const Points& points,
                       const std::shared_ptr<Planner>& planner, Workbench& workbench, const Listener& warn) {
  Family family{.name = description.name,
                .points = [points](const Device&) { return DefaultPoints{.key = points}; },
                .problem =
                    [planner, &workbench, warn](const Point& at, const Device&) {
                      const std::shared_ptr<const Plan> plan = planner->At(at);
                      return Problem{plan->buffers, DescribedOracle(plan, workbench, warn), plan->work,
                                     OracleBytes(*plan)};
                    }};
  for (const Param& param : description.params) {
    if (param.is_axis) family.axes.push_back({.name = param.name});
  }
  return family;
}

}  // namespace

Family MakeFamily(const Description& description, Workbench& workbench,
                  const std::function<void()>& planned_point) {
  const auto planner = std::make_shared<Planner>(description, workbench);
  const Points points = description.AllPoints();
  for (const Point& at : points) {
    planner->At(at);
    planned_point();
  }
  Family family = WithoutVariants(description, points, planner, workbench, Warn);
  family.variants = {{.name = "opencl", .method = [planner](const Point& at, const Device&) {
                        return planner->At(at)->AsWritten();
                      }}};
  return family;
}

Family MakeExperimentFamily(const Description& description, Workbench& workbench) {
  const auto planner = std::make_shared<Planner>(description, workbench);
  const Point first = description.AllPoints().front();
  Family family = WithoutVariants(description, {first}, planner, workbench, [](std::string_view) {});
  family.variants = Experiments(planner->At(first), workbench);
  return family;
}

}  // namespace clgauge::custom
