#include "families/matmul.h"
#include "model/family.h"
#include "support/units.h"

namespace clgauge::families::compile {
namespace {

// So little work that the time to the first result is the driver's.
constexpr std::size_t kSmallCount = 64;
Point MatrixPoint() { return {{"n", 32}}; }

bool IsSmall(const Point& at) { return at.Word("program") == "small"; }

Problem ProblemAt(const Point& at, const Device& device) {
  if (!IsSmall(at)) {
    Problem problem = matmul::Describe().problem(MatrixPoint(), device);
    problem.work = {};
    return problem;
  }
  const auto oracle = [](const Arrays& inputs) {
    return std::vector{ExpectEach<float>(
        "out", [in = inputs.In<float>("in")](std::size_t i) { return Expected{in[i] / 2.0}; })};
  };
  return {
      .buffers = {Input<float>("in", kSmallCount, Uniform(1.0F, 2.0F)), Output<float>("out", kSmallCount)},
      .oracle = oracle};
}

auto From(Scope scope, Origin origin = Origin::kSource) {
  return [=](const Point& at, const Device& device) {
    Method method = IsSmall(at) ? Method{.steps = {Launch{"halve", {kSmallCount}, {}, {"in", "out"}}}}
                                : matmul::Tuned(MatrixPoint(), device);
    method.scope = scope;
    method.origin = origin;
    return method;
  };
}

std::string Costs(const Readings& readings) {
  const std::optional<Reading> cold = readings.Last("cold");
  if (!cold) return "";
  const std::string program = cold->id.point.Word("program");
  std::string text =
      fmt::format("The {} program's first result takes {} from source", program, cold->RateText());
  for (const auto& [variant, how] : {std::pair("driver_cache", "with the driver's cache"),
                                     {"binary_cache", "from a saved binary"},
                                     {"in_memory", "once built"}}) {
    if (const auto row = readings.Last(variant, {{"program", program}})) {
      text += fmt::format(", {} {}", row->RateText(), how);
    }
  }
  const double start = cold->measurement->remarks.figures.at("compiler_start_seconds");
  return fmt::format("{}. A process's first build from source adds up to {}, to start the compiler.", text,
                     FormatSeconds(start));
}

}  // namespace

Family Describe() {
  return {
      .name = "compile",
      .question = "What does a kernel cost before its first result, and what does a cache save?",
      .reading =
          "Each row is the wall time from source text to the first verified result, since some drivers "
          "finish "
          "compiling only at the first launch. All but in_memory take a new process for each sample, with a "
          "private driver cache, so that no cache helps another. Starting the compiler is left out, and "
          "given "
          "as compiler_start_seconds. A saved binary can lose to the driver's cache where it holds "
          "intermediate code, as NVIDIA's PTX is.",
      .axes = {{.name = "program",
                .meaning = "one line, or the kernels of matmul/tuned",
                .words = {"small", "large"}}},
      .points =
          [](const Device&) {
            return DefaultPoints{.key = {{{"program", "large"}}}, .further = {{{"program", "small"}}}};
          },
      .problem = ProblemAt,
      .variants = {{"cold", "Builds source that no cache has seen.", From(Scope::kFirstResult)},
                   {"driver_cache", "Builds source that an earlier process left in the driver's cache.",
                    From(Scope::kFirstResult, Origin::kDriverCache)},
                   {"binary_cache",
                    "Loads a binary saved under $XDG_CACHE_HOME/clgauge; the driver's cache is empty.",
                    From(Scope::kFirstResult, Origin::kBinaryCache)},
                   {"in_memory", "Keeps the built kernel, and only launches it.", From(Scope::kStepsByWall)}},
      .finding = {Costs},
  };
}

}  // namespace clgauge::families::compile
