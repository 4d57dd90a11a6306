#include "measure/precompile.h"

#include <algorithm>

#include <fmt/ranges.h>

#include "execute/prepared_case.h"
#include "measure/cold_start.h"
#include "measure/forecast.h"
#include "opencl/session.h"

namespace clgauge {
namespace {

// Filling larger ones would take longer than the compiling that it saves.
bool HasSmallBuffers(const Case& described) {
  constexpr std::size_t kMostBytes = 48 << 20;
  std::size_t bytes = 0;
  for (const Buffer& buffer : described.AllBuffers()) bytes += buffer.bytes();
  return bytes <= kMostBytes;
}

// A single row of each launch's groups makes the driver compile the same. Nothing reads the result.
void RunFirstGroups(DeviceContext& context, Case described) {
  described.method.scope = Scope::kSteps;
  for (Step& step : described.method.steps) {
    auto* launch = std::get_if<Launch>(&step);
    if (launch != nullptr && launch->local.size() > 1 && described.method.steps.size() == 1)
      launch->global.back() = launch->local.back();
  }
  Instance instance(described.problem);
  PreparedCase(context, described, instance).Run();
}

}  // namespace

void Precompiler::Add(const PlannedRow& row) {
  const Device& device = context_.device();
  const Case described = row.Describe(device);
  const Method& method = described.method;
  if (method.IsOnHost() || (method.TakesNewProcess() && method.origin != Origin::kBinaryCache)) return;
  Build(method);
  // A CPU's driver compiles again at the first launch of each local size. Only at a default point is a launch
  // known to be short without a forecast.
  if (device.is_cpu() && row.has_default_point && HasSmallBuffers(described) && HasNewLaunch(row, method))
    RunFirstGroups(context_, described);
  if (method.origin == Origin::kBinaryCache) SaveBinary(context_, method.program);
  if (device.type != DeviceType::kGpu) return;
  for (const PlannedRow& smaller : FirstRehearsals(row)) Build(smaller.Describe(device).method);
}

void Precompiler::Build(const Method& method) {
  if (method.UsesProgram()) context_.session().Build(context_.SourceOf(method.program));
}

// A variant without launches of its own may call a library that has some.
bool Precompiler::HasNewLaunch(const PlannedRow& row, const Method& method) {
  const std::size_t known = launched_.size();
  if (method.Launches().empty()) launched_.insert(row.variant->name);
  for (const Launch* launch : method.Launches())
    launched_.insert(fmt::format("{} {} {}", method.program.options, launch->kernel, launch->local));
  return launched_.size() > known;
}

}  // namespace clgauge
