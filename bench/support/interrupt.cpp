#include "support/interrupt.h"

#include <atomic>
#include <csignal>
#include <mutex>

namespace clgauge {
namespace {

std::atomic<int> interrupts = 0;
thread_local int answered_interrupts = 0;

void Install() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction action {};
    sigaction(signal, nullptr, &action);
    if (signal == SIGHUP && action.sa_handler == SIG_IGN) continue;  // under nohup
    action.sa_handler = [](int) { ++interrupts; };
    action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
    sigaction(signal, &action, nullptr);
  }
}

}  // namespace

void DeferInterrupts() {
  static std::once_flag installed;
  std::call_once(installed, Install);
}

void ThrowIfInterrupted() {
  if (interrupts > answered_interrupts) throw Interrupted();
}

void ResumeAfterInterrupt() { answered_interrupts = interrupts; }

}  // namespace clgauge
