#include "families/compile.h"

#include <algorithm>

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

std::optional<Fact> FirstResult(const Readings& readings) {
  const auto pair = readings.Pair("cold", "in_memory");
  if (!pair) return std::nullopt;
  const auto& [cold, built] = *pair;
  return Fact{
      "first_result",
      "The " + cold.id.point.Word("program") +
          " program takes {cold} from source to its first result, and {built} once it is built. Starting "
          "the compiler adds {start} to a process's first build.",
      {{"cold", Figure::Seconds(cold.seconds)},
       {"built", Figure::Seconds(built.seconds)},
       {"start", Figure::Seconds(cold.measurement->remarks.figures.at("compiler_start_seconds"))}}};
}

std::optional<Fact> BestCache(const Readings& readings) {
  const std::optional<Reading> cold = readings.Last("cold");
  return cold ? WhichCache(readings, "binary_cache", cold->id.point) : std::nullopt;
}

// Some drivers finish compiling at the first launch.
double BuildAndLaunchSeconds(const Reading& reading) {
  const PhaseSeconds& phases = reading.repetition.phases;
  return phases.at(Phase::kBuild) + phases.at(Phase::kKernel);
}

}  // namespace

std::optional<Fact> WhichCache(const Readings& readings, std::string_view saved_binary, const Point& where) {
  const auto pair = readings.Pair("cold", saved_binary, where);
  if (!pair) return std::nullopt;
  const double cold = BuildAndLaunchSeconds(pair->first);
  const double binary = BuildAndLaunchSeconds(pair->second);
  Fact fact{.wording = "The build and first launch take {cold} from source",
            .figures = {{"cold", Figure::Seconds(cold)}, {"binary", Figure::Seconds(binary)}}};
  double second_run = cold;
  if (const std::optional<Reading> driver = readings.Last("driver_cache", pair->first.id.point)) {
    second_run = BuildAndLaunchSeconds(*driver);
    fact.figures["driver"] = Figure::Seconds(second_run);
    fact.wording += ", {driver} from the driver's own cache";
  } else if (!readings.WasSkipped("driver_cache")) {
    return std::nullopt;  // a filter has left out what a second run gets anyway
  }
  fact.wording += " and {binary} from a saved binary, so ";

  constexpr double kLeastSaving = 0.005;  // seconds; less is not worth a cache's code
  if (second_run >= std::max(kNoticeable * binary, binary + kLeastSaving)) {
    fact.id = "binary_cache_pays";
    fact.wording += "saving the binary pays here.";
  } else if (cold >= kNoticeable * second_run) {
    fact.id = "driver_cache_suffices";
    fact.wording += "the driver's cache is all that you need here.";
  } else {
    fact.id = "no_cache_pays";
    fact.wording += "no cache is worth having here.";
  }
  return fact;
}

Family Describe() {
  return {
      .name = "compile",
      .question = "What does a kernel cost before its first result, and what does a cache save?",
      .reading =
          "Each row is the wall time from source text to the first verified result, since some drivers "
          "finish compiling only at the first launch. All but in_memory take a new process for each sample. "
          "Most drivers keep what they have compiled, so a program's second run gets driver_cache for "
          "nothing, and saving the binary yourself pays only if it beats that. driver_cache is skipped where "
          "the driver has no cache. Starting the compiler is left out of cold, and given as "
          "compiler_start_seconds.",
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
                    "Loads a binary that an earlier process saved under $XDG_CACHE_HOME/clgauge.",
                    From(Scope::kFirstResult, Origin::kBinaryCache)},
                   {"in_memory", "Keeps the built kernel, and only launches it.", From(Scope::kStepsByWall)}},

      .facts = {BestCache, FirstResult},
  };
}

}  // namespace clgauge::families::compile
