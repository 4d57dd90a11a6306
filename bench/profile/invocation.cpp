#include "profile/invocation.h"

#include <csignal>
#include <utility>

#include <fmt/format.h>

#include "support/stopwatch.h"

namespace clgauge::profile {

Launcher::Launcher(Invocation invocation)
    : invocation_(std::move(invocation)),
      loading_(ArrangeLoading(FindProgram(invocation_.words.at(0)), links_.path())) {}

Outcome Launcher::Run(Environment instructions) const {
  Command command{.words = invocation_.words, .environment = std::move(instructions)};
  command.environment.insert(loading_.environment.begin(), loading_.environment.end());
  if (!invocation_.is_quiet) return {RunInForeground(command)};

  const double limit = invocation_.stop_after_seconds;
  if (limit != kNoTimeout)
    command.words.insert(command.words.begin(),
                         {"timeout", "--kill-after=10", "--", fmt::format("{:f}", limit)});
  const Stopwatch taken;
  const Completed run = RunCommand(command);
  constexpr int kTimedOut = 124;
  const bool was_stopped =
      taken.Seconds() >= limit && (run.exit.status == kTimedOut || run.exit.signal == SIGKILL);
  return {was_stopped ? Exit() : run.exit, was_stopped, run.out + run.err};
}

}  // namespace clgauge::profile
