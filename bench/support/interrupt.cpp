#include "support/interrupt.h"

#include <atomic>
#include <csignal>
#include <mutex>

namespace clgauge {
namespace {

std::atomic<bool> interrupted = false;

void Install() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction action {};
    sigaction(signal, nullptr, &action);
    if (signal == SIGHUP && action.sa_handler == SIG_IGN) continue;  // under nohup
    action.sa_handler = [](int) { interrupted = true; };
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
  if (interrupted) throw Interrupted();
}

void ResumeAfterInterrupt() { interrupted = false; }

}  // namespace clgauge
