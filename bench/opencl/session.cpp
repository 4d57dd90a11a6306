#include "opencl/session.h"

#include "opencl/compiler_message.h"
#include "support/text.h"

namespace clgauge::opencl {

Session::Session(const cl::Device& device)
    : device_(device), context_(device), queue_(context_, device, CL_QUEUE_PROFILING_ENABLE) {}

const cl::Program& Session::Build(const Source& source) {
  const std::string key = source.Hash();
  if (!programs_.contains(key) && !failures_.contains(key)) {
    try {
      cl::Program program(context_, source.text);
      // PoCL prints the number of warnings at every build, without the warnings.
      const bool heeds_warnings = source.options.find("-Werror") != std::string::npos;
      program.build(device_, (source.options + (heeds_warnings ? "" : " -w")).c_str());
      programs_[key] = std::move(program);
    } catch (const cl::BuildError& error) {
      const cl::BuildLogType logs = error.getBuildLog();
      failures_[key] = Trim(Describe(error) + '\n' +
                            (logs.empty() ? "" : AtUsersLines(ValidUtf8(logs[0].second), source.text)));
    }
  }
  if (failures_.contains(key)) throw BuildFailure("{}", failures_.at(key));
  return programs_.at(key);
}

void Session::Adopt(const Source& source, cl::Program program) {
  programs_[source.Hash()] = std::move(program);
}

}  // namespace clgauge::opencl
