#pragma once

#include "support/errors.h"

namespace clgauge::source {

// Ends a request, with the reason that the client gets.
class Decline : public Error {
 public:
  using Error::Error;
};

}  // namespace clgauge::source
