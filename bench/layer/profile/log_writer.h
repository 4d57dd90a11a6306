#pragma once

#include <span>

#include "layer/format/log.h"

namespace clgauge::layer {

// This process's log.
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

}  // namespace clgauge::layer
