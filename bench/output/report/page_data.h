#pragma once

#include <string>

#include "report/contents.h"

namespace clgauge::report {

// The JSON that the page's scripts draw. page/main.js gives its shape.
std::string PageData(const Contents& contents);

}  // namespace clgauge::report
