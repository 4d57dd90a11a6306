#include "description/case_of.h"

#include <map>
#include <set>
#include <string>
#include <type_traits>

#include "description/host_step.h"
#include "description/verify/inputs.h"
#include "description/verify/oracle.h"
#include "support/channel.h"

namespace clgauge {
namespace {

// A problem's roles are those of the first variant, and another may write more, or end in other buffers.
std::vector<Buffer> BuffersOf(const std::vector<WorkloadBuffer>& buffers, const Workload& workload) {
  std::map<std::string, std::string> wholes;
  for (const WorkloadBuffer& buffer : workload.AllBuffers()) wholes[buffer.name] = buffer.whole();
  std::set<std::string> written;
  for (const std::string& name : workload.procedure.written) written.insert(wholes[name]);
  std::set<std::string> checked;
  for (const WorkloadCheck& check : workload.problem.checks) {
    checked.insert(wholes[workload.procedure.FinalName(check.buffer.text)]);
  }

  std::vector<Buffer> described;
  for (const WorkloadBuffer& buffer : buffers) {
    Role& role = described.emplace_back(BufferOf(buffer, workload.problem)).role;
    if (role == Role::kInput && written.contains(buffer.whole())) role = Role::kInOut;
    if (role == Role::kScratch && checked.contains(buffer.whole())) role = Role::kOutput;
  }
  return described;
}

Step StepOf(const WorkloadStep& step, const Procedure& procedure) {
  return std::visit(
      [&]<typename Kind>(const Kind& plain) -> Step {
        if constexpr (std::is_same_v<Kind, HostCall>) {
          return HostStepOf(plain, procedure.host_library);
        } else {
          return plain;
        }
      },
      step);
}

// The original agrees with itself whatever it computes, which proves nothing.
bool IsTheOriginal(const Workload& workload) {
  return workload.problem.original && Encode(*workload.problem.original) == Encode(workload.procedure);
}

}  // namespace

Case CaseOf(const Workload& workload, DeviceContext& context) {
  const Procedure& procedure = workload.procedure;
  Case described{.problem = {.buffers = BuffersOf(workload.problem.buffers, workload),
                             .oracle = OracleOf(workload.problem, context),
                             .work = workload.problem.work},
                 .method = {.program = procedure.program,
                            .other_programs = procedure.other_programs,
                            .buffers = BuffersOf(workload.own_buffers, workload),
                            .scope = workload.scope,
                            .origin = workload.origin,
                            .batch = workload.batch,
                            .final_names = procedure.final_names}};
  for (const WorkloadStep& step : procedure.steps) described.method.steps.push_back(StepOf(step, procedure));
  if (workload.keeps_result && !IsTheOriginal(workload)) {
    described.problem.oracle_bytes = OracleBytes(workload.problem);
  } else {
    described.method.oracle = [](const Arrays&) { return std::vector<Check>(); };
  }
  return described;
}

}  // namespace clgauge
