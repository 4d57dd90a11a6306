#pragma once

#include <string>
#include <utility>
#include <variant>

#include "source/client.h"
#include "support/errors.h"
#include "tests/common/program.h"

namespace clgauge::test {

inline source::FrontEnd FrontEndFor(Device device = {.has_fp64 = true, .has_images = true}) {
  return source::FrontEnd(std::move(device), source::FindFrontEnd(ProgramPath()));
}

inline Program ProgramOf(const std::string& text) { return {.files = {"k.cl"}, .texts = {{"k.cl", text}}}; }

template <typename Value>
Value Granted(source::Answer<Value> answer) {
  if (const auto* declined = std::get_if<source::Declined>(&answer)) throw Error("{}", declined->reason);
  return std::get<Value>(std::move(answer));
}

}  // namespace clgauge::test
