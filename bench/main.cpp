#include <csignal>
#include <exception>

#include "cli/subcommands.h"
#include "support/interrupt.h"
#include "support/terminal.h"

namespace clgauge {
namespace {

ExitStatus Main(const std::vector<std::string>& arguments) try {
  const std::vector<cli::Subcommand> subcommands{
      // In the order of the help.
      cli::Worker(), cli::Devices(),  cli::Explain(), cli::Profile(), cli::Compare(),
      cli::Ab(),     cli::Record(),   cli::History(), cli::Bisect(),  cli::Report(),
      cli::Init(),   cli::Diagnose(), cli::Tune(),    cli::Use(),     cli::BuildTwins(),
  };
  return cli::Dispatch(arguments, cli::Run(), subcommands);
} catch (const Interrupted&) {
  Note("clgauge: interrupted");
  return ExitStatus::kInterrupted;
} catch (const std::exception& error) {
  // Status 1 is a verdict on the code under test, so whatever kept clgauge from reaching one is status 2.
  Tell(fmt::format("clgauge: {}", error.what()));
  return ExitStatus::kUsage;
}

}  // namespace
}  // namespace clgauge

int main(int argc, char** argv) {
  std::signal(SIGXFSZ, SIG_IGN);  // a write past a quota then fails, and is reported
  return static_cast<int>(clgauge::Main({argv + 1, argv + argc}));
}
