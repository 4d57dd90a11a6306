#include "profile/layer/log_writer.h"

#include <cerrno>
#include <cstdlib>
#include <string>

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "profile/layer/settings.h"

namespace clgauge::profile::layer {
namespace {

// The blocks are reserved first, because a write to a mapped hole on a full disk raises SIGBUS.
void* Map(int file, std::size_t bytes) {
  if (!IsWithinFileSizeLimit(bytes)) return nullptr;
  void* mapped = posix_fallocate(file, 0, static_cast<off_t>(bytes)) == 0
                     ? mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
                     : MAP_FAILED;
  if (mapped != MAP_FAILED) return mapped;
  [[maybe_unused]] const int failed = ftruncate(file, 0);
  return nullptr;
}

}  // namespace

bool IsWithinFileSizeLimit(std::size_t bytes) {
  rlimit limit{};
  return getrlimit(RLIMIT_FSIZE, &limit) == 0 && bytes <= limit.rlim_cur;
}

LogWriter::LogWriter() {
  std::string name = Asked().log_folder + "/XXXXXX";
  if (const int file = mkostemp(name.data(), O_CLOEXEC); file >= 0) {
    // A new file is all zeros, which is an empty Log.
    if (Asked().traces) log_ = static_cast<Log*>(Map(file, sizeof(Log) + Log::kMostSpans * sizeof(Span)));
    if (log_ != nullptr) spans_ = {reinterpret_cast<Span*>(log_ + 1), Log::kMostSpans};
    if (log_ == nullptr) log_ = static_cast<Log*>(Map(file, sizeof(Log)));
    close(file);
  }
  if (log_ == nullptr) log_ = new Log;
  log_->process = getpid();
  log_->parent = getppid();
  log_->program = decltype(log_->program)(program_invocation_short_name);
  log_->loaded = SinceOrigin();
  for (std::size_t operation = 0; operation < kOperations; ++operation) {
    Add({.operation = static_cast<Operation>(operation), .kernel = KernelName("(others)")});
  }
}

Tally& LogWriter::Add(const Tally& tally) {
  if (log_->tally_count == Log::kMostTallies) return log_->tallies[static_cast<std::size_t>(tally.operation)];
  return log_->tallies[log_->tally_count++] = tally;
}

void LogWriter::BeginCall(Activity activity, Nanoseconds begin) {
  ++log_->open_calls;
  log_->last_activity = activity;
  log_->last_call = begin;
}

void LogWriter::EndCall(Activity activity, Nanoseconds begin, Nanoseconds end) {
  --log_->open_calls;
  log_->timeline.Add(activity, begin, end);
}

void LogWriter::AddSpan(const Tally& tally, Span span) {
  if (!Asked().traces) return;
  span.tally = static_cast<std::uint16_t>(&tally - log_->tallies.data());
  if (HasRoomForSpans()) spans_[log_->span_count] = span;
  ++log_->span_count;
}

}  // namespace clgauge::profile::layer
