#include "description/family.h"

#include <algorithm>

#include "description/oracle.h"
#include "support/terminal.h"

namespace clgauge {
namespace {

// Keeps one plan, since rows come point by point and a plan can hold many thousands of launches.
class Planner {
 public:
  Planner(Description description, DeviceContext& context)
      : description_(std::move(description)), context_(&context) {}

  const std::shared_ptr<const Plan>& At(const Point& at) {
    if (!plan_ || at != point_) {
      plan_ = std::make_shared<const Plan>(MakePlan(description_, at, *context_));
      point_ = at;
    }
    return plan_;
  }

 private:
  Description description_;
  DeviceContext* context_;
  Point point_;
  std::shared_ptr<const Plan> plan_;
};

Family WithoutVariants(const Description& description, const Points& points,
                       const std::shared_ptr<Planner>& planner, DeviceContext& context,
                       const Listener& warn) {
  Family family{.name = description.name,
                .points = [points](const Device&) { return DefaultPoints{.key = points}; },
                .problem =
                    [planner, &context, warn](const Point& at, const Device&) {
                      const std::shared_ptr<const Plan> plan = planner->At(at);
                      return Problem{plan->buffers, DescribedOracle(plan, context, warn), plan->work,
                                     OracleBytes(*plan)};
                    }};
  for (const Param& param : description.params) {
    if (param.is_axis) family.axes.push_back({.name = param.name});
  }
  return family;
}

}  // namespace

Family MakeFamily(const Description& description, DeviceContext& context,
                  const std::function<void()>& planned_point) {
  const auto planner = std::make_shared<Planner>(description, context);
  const Points points = description.AllPoints();
  for (const Point& at : points) {
    planner->At(at);
    planned_point();
  }
  Family family = WithoutVariants(description, points, planner, context, Warn);
  family.variants = {{.name = "opencl", .method = [planner](const Point& at, const Device&) {
                        return planner->At(at)->AsWritten();
                      }}};
  return family;
}

}  // namespace clgauge
