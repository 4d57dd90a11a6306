#include "execute/attempt.h"

#include <new>

#include "opencl/session.h"

namespace clgauge {
namespace {

using enum RowError::Kind;

RowError ErrorOf(const cl::Error& error) {
  RowError described{.message = opencl::Describe(error), .taints_process = true};
  switch (error.err()) {
    case CL_MEM_OBJECT_ALLOCATION_FAILURE:  // which may come as late as the first command on a buffer
    case CL_OUT_OF_HOST_MEMORY:
      described.kind = kUnsupported;
      described.message = "too large: " + described.message;
      break;
    case CL_INVALID_COMMAND_QUEUE:
    case CL_OUT_OF_RESOURCES:
    case CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST:
      described.kind = kCrash;
      described.message +=
          ". This is how a GPU reports an access far out of bounds, or a kernel that it killed.";
      break;
    default:
      break;
  }
  return described;
}

}  // namespace

std::optional<RowError> Attempt(const std::function<void()>& work) try {
  work();
  return std::nullopt;
} catch (const UsageError&) {
  throw;
} catch (const RowFailure& failure) {
  return failure.error();
} catch (const Unsupported& reason) {
  return RowError{kUnsupported, reason.what()};
} catch (const std::bad_alloc&) {
  return RowError{kUnsupported, "too large: the host ran out of memory"};
} catch (const opencl::BuildFailure& failure) {
  return RowError{kBuildFailure, failure.what()};
} catch (const StrayWrite& error) {
  return RowError{.kind = kWrongResult, .message = error.what(), .taints_process = true};
} catch (const WrongResult& error) {
  return RowError{kWrongResult, error.what()};
} catch (const cl::Error& error) {
  return ErrorOf(error);
} catch (const std::exception& error) {
  return RowError{kOther, error.what()};
}

std::optional<RowError> AttemptRecoverable(const std::function<void()>& work) {
  std::optional<RowError> error = Attempt(work);
  if (error && error->taints_process) throw RowFailure(*error);
  return error;
}

}  // namespace clgauge
