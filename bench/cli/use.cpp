#include "output/profile/use.h"

#include <algorithm>
#include <csignal>
#include <memory>
#include <optional>

#include <sys/resource.h>

#include "cli/subcommands.h"
#include "contract/text/file.h"
#include "profile/invocation.h"
#include "support/terminal.h"
#include "support/text.h"

namespace clgauge::cli {
namespace {

using profile::KernelUsage;
using profile::Substitution;

constexpr const char* kUseUsage = "clgauge use [--check] DIR -- PROGRAM [ARGUMENT...]";

struct UseArguments {
  std::filesystem::path folder;
  std::vector<std::string> words;
  bool checks = false;
};

struct UseOutcome {
  Exit exit;
  bool has_difference = false;
};

void SayNoneWasTuned(const std::string& reason) {
  Note("clgauge: no tuned kernel was used: " + OneLine(reason));
}

UseOutcome RunWithTunedKernels(const UseArguments& arguments) {
  std::optional<Substitution> substitution;
  std::optional<profile::Launcher> launcher;
  try {
    substitution.emplace(contract::ReadContracts(arguments.folder),
                         arguments.checks ? Substitution::Mode::kCheck : Substitution::Mode::kUse);
    launcher.emplace(profile::Invocation{arguments.words});
  } catch (const UsageError& error) {
    // A damaged folder or a full disk may cost speed, but not the run. A folder that is not there is a typo.
    if (arguments.checks || !std::filesystem::is_directory(arguments.folder)) throw;
    SayNoneWasTuned(error.what());
    return {RunInForeground({arguments.words})};
  }
  const Exit exit = launcher->Run(substitution->environment()).exit;
  const std::vector<KernelUsage> kernels = substitution->Finish();
  if (arguments.checks && !kernels.empty()) Note('\n' + CheckReport(kernels));
  if (std::ranges::none_of(kernels, &KernelUsage::tuned))
    SayNoneWasTuned(WhyNoneWasTuned(kernels, launcher->loading()));
  return {exit, std::ranges::any_of(kernels, [](const KernelUsage& one) { return !one.difference.empty(); })};
}

// So that a shell stops its script after Ctrl-C, as it would for the program alone.
void DieBy(int signal) {
  const rlimit no_core{};
  setrlimit(RLIMIT_CORE, &no_core);
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

ExitStatus RunUse(const UseArguments& arguments) {
  if (arguments.folder.empty() || arguments.words.empty())
    throw UsageError("name a folder and a program: {}", kUseUsage);
  const auto [exit, has_difference] = RunWithTunedKernels(arguments);
  if (exit.signal != 0) DieBy(exit.signal);
  if (has_difference) return ExitStatus::kFailure;
  return static_cast<ExitStatus>(exit.signal != 0 ? 128 + exit.signal : exit.status);
}

}  // namespace

Subcommand Use() {
  const auto arguments = std::make_shared<UseArguments>();
  const Converter refuse = [](const std::string& /*word*/) {
    throw UsageError("put -- before the program: {}", kUseUsage);
  };
  return {
      .name = "use",
      .summary = "Runs a program with the kernels that tune has made for it, with no rebuild",
      .examples =
          "The program keeps its streams, signals and exit status. A launch that no tuned kernel fits runs "
          "as it is.\n\n"
          "Examples:\n"
          "  clgauge tune -o tuned -- ./app small.png\n"
          "  clgauge use tuned -- ./app large.png\n"
          "  clgauge use --check tuned -- ./app large.png",
      .options = {{.names = "DIR", .help = "The folder that tune has written", .target = &arguments->folder},
                  {.names = "PROGRAM", .help = "The program and its arguments, after --", .target = refuse},
                  {.names = "--word", .target = &arguments->words, .hidden = true, .follows_dashes = true},
                  {.names = "--check",
                   .help =
                       "Compare tuned kernels with the originals on copies, and exit with 1 if they differ",
                   .target = &arguments->checks}},
      .run = [arguments] { return RunUse(*arguments); }};
}

Subcommand BuildTwins() {
  const auto file = std::make_shared<std::filesystem::path>();
  return {.name = profile::kBuildTwinsCommand,
          .options = {{.names = "FILE", .target = file.get(), .required = true}},
          .run = [file] {
            profile::BuildTwinsHere(*file);
            return ExitStatus::kSuccess;
          }};
}

}  // namespace clgauge::cli
