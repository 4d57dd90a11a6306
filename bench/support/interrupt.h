#pragma once

namespace clgauge {

// Unwinds to main() after Ctrl-C. It is no std::exception, so that no handler takes it for a failure.
struct Interrupted {};

// From now on SIGINT, SIGTERM and SIGHUP only set a flag, so that destructors get to clean up.
// Child processes and scratch folders call this. A second signal ends the program at once.
void DeferInterrupts();

void ThrowIfInterrupted();

// For a thread that has caught Interrupted, and has work left that saves what it has found.
void ResumeAfterInterrupt();

}  // namespace clgauge
