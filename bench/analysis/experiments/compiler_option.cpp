#include "analysis/experiments/compiler_option.h"

#include "analysis/experiments/launches.h"

namespace clgauge::analysis {

Experiments WithOption(const Subject& subject, const std::string& name, const std::string& option) {
  if (ProgramOf(subject.workload, subject.kernel).options.find(option) != std::string::npos) return {};
  const auto apply = [option](const Workload& workload) {
    Changed change{{option}, workload};
    const auto add = [&](Program& program) {
      program.options += (program.options.empty() ? "" : " ") + option;
    };
    add(change.workload.procedure.program);
    for (auto& other : change.workload.procedure.other_programs) add(other.second);
    return change;
  };
  return {{.name = name, .effect = Effect::kGivesUpAccuracy, .apply = apply}};
}

}  // namespace clgauge::analysis
