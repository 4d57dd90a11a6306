#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "profile/capture.h"
#include "profile/invocation.h"
#include "profile/profile.h"
#include "support/errors.h"
#include "support/files.h"

// The road from a program to descriptions of its kernels, which `diagnose` and `tune` share.
namespace clgauge::analysis {

// The user's program or kernel crashes, hangs or gives a wrong result by itself.
class FailsAsWritten : public Error {
 public:
  using Error::Error;
};

struct CostlyKernel {
  profile::CapturedKernel captured;
  double share = 0;  // of the time of all kernels
};

double KernelSeconds(const profile::Profile& profile);

// Runs a program twice: to profile it, and to capture the kernels that matter. Their data lies in a private
// folder for as long as this lives.
class CostlyKernels {
 public:
  // `only` names the kernels, or is empty. Throws FailsAsWritten with the program's output, and UsageError if
  // it launches no kernel, or none of one of those names.
  CostlyKernels(const profile::Invocation& program, const std::vector<std::string>& only,
                const std::function<void(std::string_view)>& progress);

  const profile::Profile& profile() const { return profile_; }
  const std::vector<CostlyKernel>& kernels() const { return kernels_; }  // the costliest first

  // What a further run will take. The first may have waited for the driver's compiler.
  double run_seconds() const { return run_seconds_; }

 private:
  ScratchDirectory folder_;
  profile::Profile profile_;
  std::vector<CostlyKernel> kernels_;
  double run_seconds_ = 0;
};

// One run with the layer. Throws FailsAsWritten, with its output, if the program fails.
profile::Profile RunProfiled(const profile::Invocation& program, Environment environment = {});

}  // namespace clgauge::analysis
