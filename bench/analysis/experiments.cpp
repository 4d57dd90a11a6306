#include "analysis/experiments.h"

#include <algorithm>

#include "analysis/regroup.h"
#include "description/experiment_names.h"
#include "description/oracle.h"

namespace clgauge {
namespace {

constexpr double kUnchangedTolerance = 1e-4;
constexpr std::size_t kMostBatchedLaunches = 4096;

Method WithFacts(const Plan& plan, const Device& /*device*/) {
  Method method = plan.AsWritten();
  method.label = "as written";
  const auto timed_items = [](const Launch& launch) { return launch.timed ? Volume(launch.global) : 0; };
  const Launch& largest = *std::ranges::max_element(plan.schedule.launches, {}, timed_items);
  const auto launches = std::ranges::count(plan.schedule.launches, true, &Launch::timed);
  method.fields.Set(fact::kLaunches, static_cast<double>(launches));
  method.fields.Set(fact::kWorkItems, static_cast<double>(Volume(largest.global)));
  if (!largest.local.empty()) {
    const std::size_t groups = Volume(largest.global) / Volume(largest.local);
    method.fields.Set(fact::kWorkGroups, static_cast<double>(groups));
  }
  return method;
}

Method WithOption(const Plan& plan, const std::string& option) {
  Method method = plan.AsWritten();
  if (method.program.options.find(option) != std::string::npos)
    throw Unsupported("it has {} already", option);
  method.program.options += " " + option;
  method.label = option;
  return method;
}

Method WithSingleConstants(const Plan& plan, const Device& device) {
  if (!device.has_fp64) throw Unsupported("this device has no doubles");
  for (const auto& [kernel, text] : plan.TimedKernels()) {
    const std::optional<std::string> literal = text.DoubleLiteral();
    if (!literal) continue;
    Method method = WithOption(plan, "-cl-single-precision-constant");
    method.fields.Set(fact::kDoubleLiteral, *literal);
    return method;
  }
  throw Unsupported("no literal is a double");
}

Method Batched(const Plan& plan) {
  const std::vector<Launch>& launches = plan.schedule.launches;
  if (!std::ranges::all_of(launches, &Launch::timed)) throw Unsupported("untimed launches come between");
  if (launches.size() * experiment::kBatchSize > kMostBatchedLaunches)
    throw Unsupported("it is a batch already");
  Method method = plan.AsWritten();
  for (std::size_t use = 1; use < experiment::kBatchSize; ++use) {
    method.steps.insert(method.steps.end(), launches.begin(), launches.end());
  }
  method.scope = Scope::kStepsByWall;
  method.label = fmt::format("{} uses for each wait", experiment::kBatchSize);
  return method;
}

Method WholeUse(const Plan& plan, Origin origin) {
  Method method = plan.AsWritten();
  method.scope = Scope::kWholeUse;
  method.origin = origin;
  method.label = origin == Origin::kSource ? "one cold use" : "the build, from a cached binary";
  return method;
}

}  // namespace

std::vector<Variant> Experiments(const std::shared_ptr<const Plan>& plan, DeviceContext& context) {
  std::vector<Variant> variants;
  const auto add = [&](std::string_view name, auto make, const Oracle& oracle) {
    variants.push_back({.name = std::string(name), .method = [=](const Point&, const Device& device) {
                          Method method = make(*plan, device);
                          method.oracle = oracle;
                          return method;
                        }});
  };
  const Oracle unchanged =
      plan->checks.empty() ? UnchangedResultOracle(plan, context, kUnchangedTolerance) : Oracle();
  add(experiment::kAsWritten, WithFacts, {});
  for (const GroupShape& shape : GroupShapes()) {
    const auto regroup = [shape](const Plan& of, const Device& device) { return Regroup(of, shape, device); };
    add(fmt::format("{}{}", experiment::kGroupsPrefix, shape.name), regroup, unchanged);
  }
  add(experiment::kSingleConstants, WithSingleConstants, unchanged);
  add(
      experiment::kRelaxedMath,
      [](const Plan& of, const Device&) { return WithOption(of, "-cl-fast-relaxed-math"); }, unchanged);
  add(
      experiment::kBatched, [](const Plan& of, const Device&) { return Batched(of); }, unchanged);
  add(experiment::kColdUse, [](const Plan& of, const Device&) { return WholeUse(of, Origin::kSource); }, {});
  add(experiment::kCachedUse,
      [](const Plan& of, const Device&) { return WholeUse(of, Origin::kBinaryCache); }, {});
  return variants;
}

}  // namespace clgauge
