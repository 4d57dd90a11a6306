#pragma once

#include "profile/layer/driver.h"

// For the hooks that make objects to tell capture of them. Without --capture these do nothing.
namespace clgauge::profile::layer {

void NoteNewObject(cl_mem memory);

// A clone starts with the arguments of its `original`, and any other kernel object with none.
void NoteNewObject(cl_kernel kernel, cl_kernel original = nullptr);

}  // namespace clgauge::profile::layer
