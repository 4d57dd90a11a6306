#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "profile/layer/log_format.h"

namespace clgauge::profile::layer {

// Whether a file may grow to this size. Going past the process's limit would raise SIGXFSZ.
bool IsWithinFileSizeLimit(std::size_t bytes);

// This process's log. Without room on the disk it leaves an empty file, and writes to memory.
class LogWriter {
 public:
  LogWriter();

  Log& log() { return *log_; }
  bool HasRoomForSpans() const { return log_->span_count < spans_.size(); }

  // When the log is full, this gives a tally that all later ones of the operation share.
  Tally& Add(const Tally& tally);

  void BeginCall(Activity activity, Nanoseconds begin);
  void EndCall(Activity activity, Nanoseconds begin, Nanoseconds end);

  void AddSpan(const Tally& tally, Span span);

 private:
  Log* log_ = nullptr;
  std::span<Span> spans_;
};

}  // namespace clgauge::profile::layer
