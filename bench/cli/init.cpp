#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

#include "cli/subcommands.h"
#include "description/description.h"
#include "description/program_reader.h"
#include "description/skeleton.h"
#include "support/files.h"
#include "support/terminal.h"
#include "support/text.h"

namespace clgauge::cli {
namespace {

namespace fs = std::filesystem;

struct InitOptions {
  fs::path source;
  fs::path output;
  std::string device;
  SkeletonRequest request;
};

void CreateFile(const fs::path& file, std::string_view text) {
  std::FILE* stream = std::fopen(file.c_str(), "wx");
  if (stream == nullptr) {
    if (errno == EEXIST)
      throw UsageError("{} exists already; remove it, or name another with -o", file.string());
    throw UsageError("cannot write {}: {}", file.string(), std::strerror(errno));
  }
  const bool written = std::fwrite(text.data(), 1, text.size(), stream) == text.size();
  if (std::fclose(stream) == 0 && written) return;
  const std::string cause = std::strerror(errno);
  fs::remove(file);
  throw UsageError("cannot write {}: {}", file.string(), cause);
}

Inspector Inspect(DeviceContext& context, const Program& program) try {
  return {context, program};
} catch (const Error& error) {
  throw UsageError("{}\nIf the source needs macros, give them as --options=-DNAME=VALUE.", error.what());
}

ExitStatus RunInit(InitOptions options) {
  ReadFile(options.source);  // fails with the cause, before a device is looked for
  const fs::path output =
      options.output.empty() ? fs::path(options.source).replace_extension(".toml") : options.output;
  const fs::path folder = fs::weakly_canonical(fs::absolute(output).parent_path());
  const fs::path source = fs::absolute(options.source);
  options.request.source =
      (fs::relative(source.parent_path(), folder) / source.filename()).lexically_normal();

  DeviceContext context(options.device);
  const Program program =
      ReadProgram(source.parent_path(), {source.filename()}, options.request.options, &context);
  const std::string text = WriteSkeleton(options.request, Inspect(context, program));
  CreateFile(output, text);
  Print(fmt::format(
      "Wrote {0}. Replace each \"{1}\" in it, then:\n  clgauge --kernel {0}\n  clgauge diagnose {0}\n",
      ShellQuote(output.string()), kBlank));
  return ExitStatus::kSuccess;
}

}  // namespace

Subcommand Init() {
  const auto options = std::make_shared<InitOptions>();
  return {.name = "init",
          .summary = "Writes the description of your own kernel, with blanks to fill in",
          .examples =
              "Examples:\n"
              "  clgauge init blur.cl\n"
              "  clgauge init filters.cl --only sharpen --options=-DRADIUS=2 -o sharpen.toml",
          .options = {{.names = "FILE.cl",
                       .help = "The kernel's source",
                       .target = &options->source,
                       .required = true},
                      {.names = "-o,--output",
                       .help = "A new file for the description; by default FILE.toml",
                       .target = &options->output,
                       .value_name = "FILE"},
                      {.names = "--only",
                       .help = "Describes this kernel, and not all of the file's; may be repeated",
                       .target = &options->request.kernels,
                       .value_name = "KERNEL"},
                      {.names = "--options",
                       .help = "What the compiler needs, such as -DTILE=16",
                       .target = &options->request.options,
                       .value_name = "TEXT"},
                      {.names = "--device",
                       .help = "Whose compiler reads the source, as for a run",
                       .target = &options->device,
                       .value_name = "X",
                       .variable = "CLGAUGE_DEVICE"}},
          .run = [options] { return RunInit(*options); }};
}

}  // namespace clgauge::cli
