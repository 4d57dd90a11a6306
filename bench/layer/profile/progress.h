#pragma once

#include "layer/profile/profiler.h"

// How the layer learns that commands have ended. It never asks an event that may be unfinished: that drains
// the GPU on ROCm, runs the program's callbacks on Intel's driver, and blocks on Mesa's. It follows what the
// program learns, from its waits, queries and callbacks, and sets a callback of its own where many timed
// commands go by without any.
namespace clgauge::layer {

// Null queue if the layer does not know the event.
Milestone MilestoneOf(Profiler& state, cl_event event);

void NoteReached(Profiler& state, const Milestone& milestone);

// Logs what NoteReached() has found ended, unless this thread is in a callback. Never waits.
void ReadEnded();

// Both of those, for an event that the program has found ended without a wait.
void NoteSeenEnded(cl_event event);

// Has the driver say when this event has ended, and then calls the program's callback, if there is one.
using EventNotify = void(CL_CALLBACK*)(cl_event, cl_int, void*);
cl_int Watch(cl_event event, const Milestone& milestone, EventNotify notify = nullptr, void* data = nullptr);

// At the process's exit, when nothing is left to stall. It asks nothing while the program has a callback due.
void ReadAllThatHaveEnded();

}  // namespace clgauge::layer
