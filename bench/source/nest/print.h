#pragma once

#include <string>

#include "source/nest/form.h"

namespace clgauge::source::nest {

struct PrintedKernel {
  std::string functions;  // to stand before it
  std::string signature;
  std::string body;  // with its braces
};

// As OpenCL C, with only the parentheses and conversions that C needs or a reader wants.
PrintedKernel Print(const Kernel& kernel);
std::string Print(const Expr& expression);  // for a message

}  // namespace clgauge::source::nest
