#include "analysis/diagnose/resources.h"

#include <charconv>
#include <random>
#include <variant>

#include <fmt/format.h>

#include "analysis/experiments/launches.h"

namespace clgauge::analysis {
namespace {

// 32 of "Used 32 registers", given " registers".
std::optional<std::size_t> NumberBefore(std::string_view text, std::string_view unit) {
  const std::size_t end = text.find(unit);
  if (end == std::string_view::npos) return std::nullopt;
  const std::size_t begin = text.find_last_not_of("0123456789", end - 1) + 1;
  std::size_t number = 0;
  if (std::from_chars(text.data() + begin, text.data() + end, number).ec != std::errc()) return std::nullopt;
  return number;
}

std::string VerboseLog(Worker& worker, Program program) {
  program.options += " -cl-nv-verbose";
  // A build that the driver finds in its cache has no log.
  program.epilogue += fmt::format("\n__kernel void clgauge_new(__global uint* out) {{ *out = {}u; }}\n",
                                  std::random_device()());
  const ValueOrError<BuiltProgram> answer = worker.Build(program);
  const auto* built = std::get_if<BuiltProgram>(&answer);
  return built != nullptr ? built->log : std::get<RowError>(answer).message;
}

}  // namespace

Resources ResourcesOf(Worker& worker, const Workload& workload, const std::string& kernel) {
  const Program& program = ProgramOf(workload, kernel);

  const ValueOrError<BuiltProgram> answer = worker.Build(program);
  const auto* built = std::get_if<BuiltProgram>(&answer);
  if (built == nullptr || !built->kernels.contains(kernel)) return {};

  const KernelResources& told = built->kernels.at(kernel);
  Resources resources{.local_bytes = told.local_bytes};
  for (const Argument& argument : LaunchesOf(workload, kernel).front()->arguments) {
    if (const auto* memory = std::get_if<LocalMemory>(&argument)) *resources.local_bytes += memory->bytes;
  }
  // A CPU's driver reports its stack, or one figure for all kernels.
  if (!worker.device().is_cpu()) resources.private_bytes = told.private_bytes;
  if (worker.device().Has("cl_nv_compiler_options"))
    ReadNvidiaLog(VerboseLog(worker, program), kernel, resources);
  return resources;
}

void ReadNvidiaLog(std::string_view log, const std::string& kernel, Resources& resources) {
  const std::size_t begin = log.find(fmt::format("entry function '{}'", kernel));
  if (begin == std::string_view::npos) return;
  const std::string_view entry = log.substr(begin, log.find("entry function '", begin + 1) - begin);
  resources.registers = NumberBefore(entry, " registers");
  resources.spilled_bytes = NumberBefore(entry, " bytes spill stores");
  if (const auto stack = NumberBefore(entry, " bytes stack frame")) resources.private_bytes = stack;
}

}  // namespace clgauge::analysis
