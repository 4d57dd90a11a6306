#include "layer/objects/callbacks.h"

#include <memory>
#include <mutex>
#include <set>

#include "layer/objects/objects.h"

namespace clgauge::layer {
namespace {

thread_local int callback_depth = 0;

// What commands may be waiting for.
struct Dependencies {
  std::mutex mutex;
  std::set<cl_event> open_user_events;
  std::size_t event_callbacks = 0;
};

struct EventCallback {
  void(CL_CALLBACK* notify)(cl_event, cl_int, void*);
  void* data;

  static void CL_CALLBACK Run(cl_event event, cl_int status, void* self) {
    const std::unique_ptr<EventCallback> callback(static_cast<EventCallback*>(self));
    const CallbackScope scope;
    callback->notify(event, status, callback->data);
    --Locked<Dependencies>()->event_callbacks;
  }
};

cl_int SetEventCallback(cl_event event, cl_int when, decltype(EventCallback::notify) notify, void* data) {
  if (notify == nullptr) return driver.clSetEventCallback(event, when, notify, data);
  ++Locked<Dependencies>()->event_callbacks;
  auto* callback = new EventCallback{notify, data};
  const cl_int status = driver.clSetEventCallback(event, when, EventCallback::Run, callback);
  if (status == CL_SUCCESS) return status;
  delete callback;
  --Locked<Dependencies>()->event_callbacks;
  return status;
}

// A driver calls each of these once, and a program may set one for every buffer of every frame.
struct DestructorCallback {
  void(CL_CALLBACK* notify)(cl_mem, void*);
  void* data;

  static void CL_CALLBACK Run(cl_mem memory, void* self) {
    const std::unique_ptr<DestructorCallback> callback(static_cast<DestructorCallback*>(self));
    const CallbackScope scope;
    callback->notify(memory, callback->data);
  }
};

cl_int SetDestructorCallback(cl_mem memory, decltype(DestructorCallback::notify) notify, void* data) {
  if (notify == nullptr) return driver.clSetMemObjectDestructorCallback(memory, notify, data);
  auto* callback = new DestructorCallback{notify, data};
  const cl_int status = driver.clSetMemObjectDestructorCallback(memory, DestructorCallback::Run, callback);
  if (status != CL_SUCCESS) delete callback;
  return status;
}

cl_event CreateUserEvent(cl_context context, cl_int* status) {
  cl_event event = driver.clCreateUserEvent(context, status);
  if (event != nullptr) Locked<Dependencies>()->open_user_events.insert(event);
  return event;
}

// It is closed first: afterwards another thread may release it, and get its address again.
cl_int SetUserEventStatus(cl_event event, cl_int execution_status) {
  if (execution_status <= CL_COMPLETE) Locked<Dependencies>()->open_user_events.erase(event);
  return driver.clSetUserEventStatus(event, execution_status);
}

}  // namespace

CallbackScope::CallbackScope() { ++callback_depth; }

CallbackScope::~CallbackScope() { --callback_depth; }

bool IsInCallback() { return callback_depth > 0; }

bool MayWait() {
  const Locked<Dependencies> dependencies;
  return !IsInCallback() && dependencies->open_user_events.empty() && dependencies->event_callbacks == 0;
}

void HookCallbacks(Dispatch& table) {
  table.clSetEventCallback = SetEventCallback;
  table.clSetMemObjectDestructorCallback = SetDestructorCallback;
  table.clCreateUserEvent = CreateUserEvent;
  table.clSetUserEventStatus = SetUserEventStatus;
}

}  // namespace clgauge::layer
