#include "measure/sampler.h"

#include <algorithm>

#include <fmt/format.h>

#include "execute/limits.h"
#include "measure/ceilings.h"
#include "measure/cold_start.h"
#include "measure/forecast.h"
#include "measure/summary.h"
#include "opencl/event_clock.h"
#include "results/keys.h"
#include "support/stopwatch.h"
#include "support/text.h"
#include "support/units.h"

namespace clgauge {
namespace {

namespace key = results::row_key;

results::Fields LaunchFields(const DeviceContext& context, const Method& method) {
  const std::vector<const Launch*> launches = method.Launches();
  results::Fields fields;
  if (launches.empty()) return fields;
  const Launch& largest =
      *std::ranges::max(launches, {}, [](const Launch* one) { return Volume(one->global); });
  fields.Set(key::kSourceHash, context.SourceOf(method.program).Hash());
  fields.Set(key::kBuildOptions, Trim(method.program.options));
  fields.Set(key::kGlobalSize, fmt::format("{}", fmt::join(largest.global, "x")));
  fields.Set(key::kLocalSize,
             largest.local.empty() ? "auto" : fmt::format("{}", fmt::join(largest.local, "x")));
  return fields;
}

}  // namespace

struct Sampler::OpenRow {
  Timing Run() { return trial ? trial->Run() : first_uses->Run(); }

  const PlannedRow* row = nullptr;
  Case described;
  std::optional<PreparedCase> trial;
  std::optional<ColdStarts> first_uses;
  bool trusts_events = false;
  std::vector<Timing> iterations;
  double timed_seconds = 0;
  double spent_seconds = 0;
};

Sampler::Sampler(DeviceContext& context, double timeout_seconds, std::vector<std::string> first_use_command)
    : context_(context),
      timeout_seconds_(timeout_seconds),
      first_use_command_(std::move(first_use_command)) {}

Sampler::~Sampler() = default;

void Sampler::Open(const PlannedRow& row) {
  open_ = std::make_unique<OpenRow>();
  open_->row = &row;
  open_->described = row.Describe(context_.device());
  const Case& described = open_->described;
  RequireFit(described, context_.device());
  if (described.method.TakesNewProcess()) {
    std::vector<std::string> command = first_use_command_;
    command.push_back(row.name);
    open_->first_uses.emplace(command, described.method.origin);
    return;
  }
  RequireShortEnough(context_, row, described.method, timeout_seconds_);
  PreparedCase& trial = open_->trial.emplace(context_, described, InstanceFor(row, described.problem));
  const bool has_events = trial.Run().device_seconds.has_value();
  trial.Verify();
  trial.Poison();
  open_->trusts_events = has_events && TrustsEvents();
}

results::Row Sampler::Extend(std::size_t iterations, double enough_seconds) {
  constexpr std::size_t kMostIterations = 1 << 20;  // each is kept, and more would tell nothing new
  std::vector<Timing>& done = open_->iterations;
  for (Stopwatch stopwatch; done.size() < std::min(iterations, kMostIterations);) {
    const bool is_enough =
        open_->timed_seconds >= enough_seconds || open_->spent_seconds >= WallSecondsFor(enough_seconds);
    if (is_enough && !done.empty()) break;
    const Timing& timing = done.emplace_back(open_->Run());
    open_->timed_seconds += open_->trusts_events ? *timing.device_seconds : timing.wall_seconds;
    open_->spent_seconds += stopwatch.Lap();
  }
  results::Row row = Summarize(done, open_->described.problem.work, open_->trusts_events);
  const bool works_on_cpu = open_->described.method.IsOnHost() || context_.device().is_cpu();
  if (!works_on_cpu) row.fields.Erase(key::kBusyCores);
  return row;
}

void Sampler::Restart() {
  open_->iterations.clear();
  open_->timed_seconds = 0;
  open_->spent_seconds = 0;
}

results::Fields Sampler::Close() {
  const std::unique_ptr<OpenRow> closing = std::move(open_);
  const Method& method = closing->described.method;
  results::Fields fields = closing->trial ? closing->trial->Verify() : closing->first_uses->verdict();
  fields.Merge(CeilingFields(closing->described, context_.device()));
  fields.Merge(LaunchFields(context_, method));
  if (!method.label.empty()) fields.Set(key::kLabel, method.label);
  return fields;
}

void Sampler::Abandon() { open_.reset(); }

const PlannedRow* Sampler::open_row() const { return open_ ? open_->row : nullptr; }

Instance& Sampler::InstanceFor(const PlannedRow& row, const Problem& problem) {
  if (!instance_ || instance_name_ != row.ProblemName()) {
    instance_.emplace(problem);  // which frees the last one first
    instance_name_ = row.ProblemName();
  }
  return *instance_;
}

bool Sampler::TrustsEvents() {
  if (!spin_) {
    spin_ = std::make_unique<opencl::SpinKernel>(context_.session());
    trusts_events_ = spin_->EventsMatchWallClock();
    first_spin_seconds_ = spin_->WallSeconds();
    if (!trusts_events_) {
      doubts_.emplace_back(
          "The driver's event times disagree with the wall clock, so kernels are timed by the wall clock, "
          "which includes the cost of a launch.");
    }
  }
  return trusts_events_;
}

void Sampler::CheckForDrift() {
  constexpr double kTolerated = 1.2;
  if (!spin_) return;
  const double slowdown = spin_->WallSeconds() / first_spin_seconds_;
  if (slowdown < kTolerated && slowdown > 1 / kTolerated) return;
  doubts_.push_back(fmt::format(
      "The device's clock rate drifted: a fixed loop ran {} {} at the end of the run than at its start.",
      FormatRatio(std::max(slowdown, 1 / slowdown)), slowdown > 1 ? "slower" : "faster"));
}

std::vector<std::string> Sampler::TakeDoubts() { return std::exchange(doubts_, {}); }

}  // namespace clgauge
