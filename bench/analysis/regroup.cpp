#include "analysis/regroup.h"

#include <algorithm>
#include <bit>

#include "description/experiment_names.h"
#include "description/wording.h"
#include "support/text.h"

namespace clgauge {
namespace {

constexpr std::string_view kGuardKernel = R"(
__kernel void clgauge_guarded_{0}({1}uint clgauge_x, uint clgauge_y, uint clgauge_z) {{
  if (get_global_id(0) < clgauge_x && get_global_id(1) < clgauge_y && get_global_id(2) < clgauge_z) {0}({2});
}}
)";

std::string GuardSource(const Signature& kernel) {
  std::string declarations;
  std::vector<std::string> names;
  for (const Parameter& parameter : kernel.parameters) {
    declarations += parameter.Declaration() + ", ";
    names.push_back(parameter.name);
  }
  return fmt::format(kGuardKernel, kernel.name, declarations, Join(names, ", "));
}

// What a kernel's text allows.
struct Freedom {
  std::string fixed_by;  // why its local size must stay, if it must
  bool may_pad = false;
};

Freedom FreedomOf(const Signature& kernel, const KernelText& text) {
  if (!kernel.required_local.empty()) return {fmt::format("{} requires its local size", kernel.name)};
  if (const auto sign = text.GroupDependence()) {
    return {fmt::format("{} uses {}, so it may assume its local size; sweep a param to vary it", kernel.name,
                        *sign)};
  }
  return {.may_pad = !text.Mentions("get_global_size") && !text.Mentions("get_global_linear_id")};
}

// Throws Unsupported.
Launch InGroups(Launch launch, const GroupShape& shape, const Freedom& freedom, const Device& device) {
  if (!freedom.fixed_by.empty()) throw Unsupported("{}", freedom.fixed_by);
  const Launch before = launch;
  launch.local = shape.local.at(launch.global.size() - 1);
  if (Volume(launch.local) > std::min(Volume(launch.global), device.max_group_size)) {
    throw Unsupported("the launch or the device is too small for such groups");
  }
  for (std::size_t d = 0; d < launch.local.size(); ++d) {
    launch.local[d] = std::min(launch.local[d], std::bit_ceil(launch.global[d]));
    launch.global[d] = RoundUp(launch.global[d], launch.local[d]);
  }
  if (launch.local == before.local) throw Unsupported("it has that local size already");
  if (launch.global == before.global) return launch;
  if (!freedom.may_pad) throw Unsupported("{} reads its global size, which cannot be rounded", launch.kernel);
  launch.kernel = "clgauge_guarded_" + launch.kernel;
  for (std::size_t d = 0; d < 3; ++d)
    launch.arguments.emplace_back(Int(d < before.global.size() ? before.global[d] : 1));
  return launch;
}

std::string DescribeChange(const Launch& before, const Launch& after) {
  std::string change = after.local.empty() ? "no local size" : "local size " + ExtentText(after.local);
  if (after.global != before.global) change += ", global size " + ExtentText(after.global);
  return change;
}

}  // namespace

const std::vector<GroupShape>& GroupShapes() {
  static const std::vector<GroupShape> shapes{{"column", {{{32}, {2, 64}, {2, 8, 8}}}},
                                              {"small", {{{64}, {8, 8}, {4, 4, 4}}}},
                                              {"row", {{{128}, {256, 1}, {128, 1, 1}}}},
                                              {"medium", {{{256}, {32, 8}, {32, 4, 2}}}},
                                              {"square", {{{512}, {16, 16}, {8, 8, 4}}}},
                                              {"large", {{{1024}, {64, 16}, {64, 4, 4}}}},
                                              {"automatic", {}}};
  return shapes;
}

Method Regroup(const Plan& plan, const GroupShape& shape, const Device& device) {
  Method method = plan.AsWritten();
  std::map<std::string, Freedom> freedoms;
  std::string guards;  // the same for every shape, so that they share a build
  for (const auto& [name, text] : plan.TimedKernels()) {
    const Signature& kernel = *std::ranges::find(plan.inspector.kernels(), name, &Signature::name);
    freedoms[name] = FreedomOf(kernel, text);
    if (freedoms[name].may_pad) guards += GuardSource(kernel);
  }

  std::map<std::string, std::string> changes;  // of each kernel's first launch
  std::string refusal;
  for (Step& step : method.steps) {
    auto& launch = std::get<Launch>(step);
    if (!launch.timed) continue;
    try {
      Launch changed = InGroups(launch, shape, freedoms.at(launch.kernel), device);
      changes.try_emplace(launch.kernel, DescribeChange(launch, changed));
      if (changed.global != launch.global) method.fields.Set(fact::kPadded, true);
      launch = std::move(changed);
    } catch (const Unsupported& reason) {
      refusal = reason.what();
    }
  }
  if (changes.empty()) throw Unsupported("{}", refusal);
  if (method.fields.Has(fact::kPadded)) method.program.epilogue = guards;
  for (const auto& [kernel, change] : changes) {
    method.label += fmt::format("{}{}{}", method.label.empty() ? "" : "; ", change,
                                freedoms.size() > 1 ? " for " + kernel : "");
  }
  return method;
}

}  // namespace clgauge
