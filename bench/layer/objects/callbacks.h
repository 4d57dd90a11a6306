#pragma once

#include "layer/driver.h"

// When the layer may wait for a command, or ask about one. A driver may run callbacks on the only thread of a
// queue, or within any call that asks about an event.
namespace clgauge::layer {

// Marks the calling thread as being in a callback, from here to the end of the scope.
class CallbackScope {
 public:
  CallbackScope();
  ~CallbackScope();
  CallbackScope(const CallbackScope&) = delete;
  CallbackScope& operator=(const CallbackScope&) = delete;
};

bool IsInCallback();

// Whether no command that has been enqueued can depend on the program: on a user event, or on a callback
// that may want a lock which this thread holds.
bool MayWait();

// Replaces a program's callback and its data by ones that open a CallbackScope. Not every driver calls back
// exactly once, so the few bytes of the replacement are never freed.
template <typename Handle>
void MarkCallback(void(CL_CALLBACK*& notify)(Handle, void*), void*& data) {
  struct Callback {
    void(CL_CALLBACK* notify)(Handle, void*);
    void* data;
  };
  if (notify == nullptr) return;
  data = new Callback{notify, data};
  notify = [](Handle handle, void* callback) {
    const CallbackScope scope;
    static_cast<Callback*>(callback)->notify(handle, static_cast<Callback*>(callback)->data);
  };
}

}  // namespace clgauge::layer
