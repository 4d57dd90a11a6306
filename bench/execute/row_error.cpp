#include "execute/row_error.h"

#include <new>

#include "model/case.h"
#include "opencl/api.h"

namespace clgauge {
namespace {

RowError ErrorOf(const cl::Error& error) {
  RowError mishap{.message = opencl::Describe(error), .taints_process = true};
  switch (error.err()) {
    case CL_MEM_OBJECT_ALLOCATION_FAILURE:  // which may come as late as the first command on a buffer
    case CL_OUT_OF_HOST_MEMORY:
      mishap.outcome = results::Outcome::kSkipped;
      mishap.message = "too large: " + mishap.message;
      break;
    case CL_INVALID_COMMAND_QUEUE:
    case CL_OUT_OF_RESOURCES:
    case CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST:
      mishap.message +=
          ". This is how a GPU reports an access far out of bounds, or a kernel that it killed.";
      break;
    default:
      break;
  }
  return mishap;
}

}  // namespace

std::optional<RowError> Attempt(const std::function<void()>& work) try {
  work();
  return std::nullopt;
} catch (const UsageError&) {
  throw;
} catch (const Unsupported& reason) {
  return RowError{.outcome = results::Outcome::kSkipped, .message = reason.what()};
} catch (const std::bad_alloc&) {
  return RowError{.outcome = results::Outcome::kSkipped, .message = "too large: the host ran out of memory"};
} catch (const StrayWrite& error) {
  return RowError{.message = error.what(), .taints_process = true};
} catch (const cl::Error& error) {
  return ErrorOf(error);
} catch (const std::exception& error) {
  return RowError{.message = error.what()};
}

}  // namespace clgauge
