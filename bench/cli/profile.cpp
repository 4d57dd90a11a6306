#include <cstdlib>
#include <memory>
#include <optional>

#include "cli/subcommands.h"
#include "output/profile/capture.h"
#include "output/profile/report.h"
#include "output/profile/result.h"
#include "output/profile/trace.h"
#include "profile/pinned_rates.h"
#include "results/keys.h"
#include "results/write.h"
#include "support/files.h"
#include "support/terminal.h"

namespace clgauge::cli {
namespace {

namespace fs = std::filesystem;

struct ProfileArguments {
  std::vector<std::string> words;
  fs::path output;
  fs::path trace;
  fs::path capture;
  std::vector<std::string> only;
};

// Any of the program's arguments may name a file that it reads, also after "--name=".
std::vector<fs::path> InputsOf(const std::vector<std::string>& words) {
  std::vector<fs::path> inputs{FindProgram(words[0])};
  for (const std::string& word : words) inputs.insert(inputs.end(), {word, word.substr(word.find('=') + 1)});
  return inputs;
}

// Without the dashes, an -o that was meant for the program would be taken for clgauge's.
void RefuseWithoutDashes(const std::string& /*word*/) {
  throw UsageError("put -- before the program: clgauge profile [OPTIONS] -- PROGRAM [ARGUMENT...]");
}

void Validate(const ProfileArguments& arguments) {
  if (arguments.words.empty()) RefuseWithoutDashes("");
  if (!arguments.only.empty() && arguments.capture.empty()) throw UsageError("--only needs --capture");
  for (const fs::path& output : {arguments.output, arguments.trace}) {
    if (output.empty()) continue;
    RequireDistinct(output, InputsOf(arguments.words));
    RequireWritable(output);
  }
  if (!arguments.output.empty() && !arguments.trace.empty() &&
      fs::weakly_canonical(fs::absolute(arguments.output)) ==
          fs::weakly_canonical(fs::absolute(arguments.trace))) {
    throw UsageError("-o and --trace both name {}", arguments.output.string());
  }
}

ExitStatus RunProfile(const ProfileArguments& arguments) {
  Validate(arguments);
  std::optional<profile::CaptureFolder> capture;
  if (!arguments.capture.empty()) capture.emplace(arguments.capture, arguments.only);
  // ab reads only the times.
  const bool wants_findings = std::getenv(results::kNoCeilingsVariable) == nullptr;
  const profile::Recording recording =
      profile::Record({.program = {arguments.words},
                       .traces = !arguments.trace.empty(),
                       .compares_transfers = wants_findings,
                       .environment = capture ? capture->environment() : Environment()});
  const profile::Profile profile = profile::Summarise(recording);
  const std::vector<profile::Bottleneck> findings = profile::Find(profile, [&](const Device& device) {
    return wants_findings && recording.exit.signal == 0 ? profile::MeasurePinnedRates(device) : std::nullopt;
  });

  Note('\n' + ProfileReport(profile, findings, arguments.words));
  for (const std::string& warning : RecordingWarnings(recording)) Warn(warning);
  if (!arguments.output.empty())
    ReplaceFile(arguments.output, results::ToJson(ProfileResult(profile, findings)));
  if (!arguments.trace.empty()) ReplaceFile(arguments.trace, TraceJson(recording));
  if (capture) Note(CaptureReport(capture->Describe(profile), arguments.only));
  return static_cast<ExitStatus>(recording.exit.signal != 0 ? 128 + recording.exit.signal
                                                            : recording.exit.status);
}

}  // namespace

Subcommand Profile() {
  const auto arguments = std::make_shared<ProfileArguments>();
  return {
      .name = "profile",
      .summary = "Runs any OpenCL program, and says where its time goes and what to do about it",
      .examples =
          "The report goes to standard error, and the exit status is the program's.\n\n"
          "Examples:\n"
          "  clgauge profile -- ./app input.png\n"
          "  clgauge profile -o profile.json --trace trace.json -- python3 solve.py\n"
          "  clgauge profile --capture kernels -- ./app && clgauge diagnose kernels/blur.toml",
      .options =
          {{.names = "PROGRAM",
            .help = "The program and its arguments, after --",
            .target = RefuseWithoutDashes},
           {.names = "--word", .target = &arguments->words, .hidden = true, .follows_dashes = true},
           {.names = "-o,--output",
            .help = "Write a result file, for compare, history and report",
            .target = &arguments->output,
            .value_name = "FILE"},
           {.names = "--trace",
            .help = "Write a timeline that Perfetto opens",
            .target = &arguments->trace,
            .value_name = "FILE"},
           {.names = "--capture",
            .help =
                "Write typical launches of each kernel, with their data, as descriptions in this new folder",
            .target = &arguments->capture,
            .value_name = "DIR"},
           {.names = "--only",
            .help = "Capture only this kernel; may be repeated",
            .target = &arguments->only,
            .value_name = "KERNEL"}},
      .run = [arguments] { return RunProfile(*arguments); }};
}

}  // namespace clgauge::cli
