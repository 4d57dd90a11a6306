#include "description/resolve/programs.h"

#include <algorithm>
#include <vector>

#include "description/program_reader.h"
#include "description/wording.h"

namespace clgauge {

Program ProgramOf(const ProgramEntry& entry, const Description& description, Evaluator& evaluator,
                  DeviceContext* context) {
  std::vector<std::string> files;
  files.reserve(entry.sources.size());
  for (const Setting& source : entry.sources) files.push_back(evaluator.SourceName(description, source));
  return ReadProgram(description.folder, files, evaluator.Substitute(entry.options), context);
}

const Inspector& Programs::Named(const std::optional<Setting>& name) {
  const std::string key = name ? name->text : "";
  if (built_.contains(key)) return built_.at(key);
  if (name && !description_.programs.contains(key)) {
    throw DescriptionError(name->place, "there is no such program; add a table [programs.{}]", key);
  }
  const ProgramEntry& entry = name ? description_.programs.at(key) : main_;
  return built_.try_emplace(key, context_, ProgramOf(entry, description_, evaluator_, &context_))
      .first->second;
}

FoundKernel Programs::KernelOf(const LaunchEntry& launch) {
  const Inspector& inspector = Named(launch.program);
  const std::string name = evaluator_.Substitute(launch.kernel);
  const auto kernel = std::ranges::find(inspector.kernels(), name, &Signature::name);
  if (kernel == inspector.kernels().end()) {
    throw DescriptionError(launch.kernel.place, "the source has no kernel '{}'; it has {}", name,
                           ListNames(inspector.kernels()));
  }
  return {*kernel, inspector};
}

}  // namespace clgauge
