#include "layer/profile/log_writer.h"

#include <cerrno>

#include <unistd.h>

#include "layer/files.h"
#include "layer/settings.h"

namespace clgauge::layer {

LogWriter::LogWriter() {
  const std::size_t spans = Asked().traces ? Log::kMostSpans : 0;
  // A new file is all zeros, which is an empty Log.
  log_ = static_cast<Log*>(MapNewFile(Asked().log_folder + "/XXXXXX", sizeof(Log) + spans * sizeof(Span)));
  spans_ = {reinterpret_cast<Span*>(log_ + 1), spans};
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

}  // namespace clgauge::layer
