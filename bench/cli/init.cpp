#include <memory>
#include <variant>

#include "cli/run_options.h"
#include "cli/subcommands.h"
#include "description/description.h"
#include "description/program_reader.h"
#include "description/writer.h"
#include "init/skeleton.h"
#include "source/client.h"
#include "support/files.h"
#include "support/terminal.h"
#include "support/text.h"

namespace clgauge::cli {
namespace {

namespace fs = std::filesystem;

struct InitOptions {
  std::vector<std::string> files;
  fs::path output;
  std::string device;
  SkeletonRequest request;
};

// The path to a file from a folder, as a description there names it.
std::string NameFrom(const fs::path& folder, const fs::path& file) {
  return (fs::relative(fs::absolute(file).parent_path(), folder) / file.filename()).lexically_normal();
}

ExitStatus RunInit(InitOptions options) {
  const fs::path front_end = source::FindFrontEnd();
  const fs::path output =
      options.output.empty() ? fs::path(options.files.back()).replace_extension(".toml") : options.output;
  const fs::path folder = fs::weakly_canonical(fs::absolute(output).parent_path());
  if (!fs::is_directory(folder)) throw UsageError("cannot write {}: no such folder", output.string());
  if (std::error_code absent; fs::exists(fs::symlink_status(output, absent))) {
    throw UsageError("{} exists already; remove it, or name another with -o", output.string());
  }
  SkeletonRequest& request = options.request;
  for (const std::string& file : options.files) {
    ReadFile(file);  // fails with the cause, before a device is looked for
    request.files.push_back(NameFrom(folder, file));
  }

  DeviceContext context(options.device);
  const auto kernels = source::FrontEnd(context.device(), front_end)
                           .Kernels(ReadProgram(folder, request.files, request.options, &context));
  if (const auto* declined = std::get_if<source::Declined>(&kernels)) {
    throw UsageError("{}\nIf the source needs macros, give them as --options=-DNAME=VALUE.",
                     OneLine(declined->reason));
  }
  DescriptionFolder written;
  written.texts[output.filename()] = WriteSkeleton(request, std::get<0>(kernels));
  written.WriteTo(output.parent_path());
  Print(fmt::format(
      "Wrote {0}. Replace each \"{1}\" in it, then:\n  clgauge --kernel {0}\n  clgauge diagnose {0}\n",
      ShellQuote(output.string()), kBlank));
  return ExitStatus::kSuccess;
}

}  // namespace

Subcommand Init() {
  const auto options = std::make_shared<InitOptions>();
  Option device = DeviceOption(&options->device);
  device.help = "The device whose extensions decide the source's #if lines, chosen as for a run";
  return {
      .name = "init",
      .summary = "Writes the description of your own kernel, with blanks to fill in",
      .examples =
          "Examples:\n"
          "  clgauge init blur.cl\n"
          "  clgauge init common.cl heat.cl\n"
          "  clgauge init filters.cl --only sharpen --options=-DRADIUS=2 -o sharpen.toml",
      .options =
          {{.names = "FILE.cl",
            .help = "The kernels' source; several files are joined in order",
            .target = &options->files,
            .required = true},
           {.names = "-o,--output",
            .help = "A new file for the description; by default the last FILE with .toml",
            .target = &options->output,
            .value_name = "FILE"},
           {.names = "--only",
            .help = "Describes only this kernel; repeat it for several, in the order that they run",
            .target = &options->request.kernels,
            .value_name = "KERNEL"},
           {.names = "--options",
            .help = "What the compiler needs, such as -DTILE=16; an -I folder is relative to the description",
            .target = &options->request.options,
            .value_name = "TEXT"},
           device},
      .run = [options] { return RunInit(*options); }};
}

}  // namespace clgauge::cli
