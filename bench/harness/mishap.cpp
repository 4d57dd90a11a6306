#include "harness/mishap.h"

#include <new>

#include "harness/case.h"
#include "opencl/api.h"

namespace clgauge {

std::optional<Mishap> Attempt(const std::function<void()>& work) try {
  work();
  return std::nullopt;
} catch (const UsageError&) {
  throw;
} catch (const Unsupported& reason) {
  return Mishap{.outcome = results::Outcome::kSkipped, .message = reason.what()};
} catch (const std::bad_alloc&) {
  return Mishap{.outcome = results::Outcome::kSkipped, .message = "too large: the host ran out of memory"};
} catch (const StrayWrite& error) {
  return Mishap{.message = error.what(), .taints_process = true};
} catch (const cl::Error& error) {
  // Drivers may allocate as late as the first command that uses a buffer.
  const bool no_memory =
      error.err() == CL_MEM_OBJECT_ALLOCATION_FAILURE || error.err() == CL_OUT_OF_HOST_MEMORY;
  return Mishap{.outcome = no_memory ? results::Outcome::kSkipped : results::Outcome::kFailed,
                .message = (no_memory ? "too large: " : "") + opencl::Describe(error),
                .taints_process = true};
} catch (const std::exception& error) {
  return Mishap{.message = error.what()};
}

}  // namespace clgauge
