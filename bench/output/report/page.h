#pragma once

#include <string>

#include "report/contents.h"

namespace clgauge::report {

// One HTML document that needs no other file and no network. The results enter it as data, never as markup.
std::string RenderPage(const Contents& contents);

}  // namespace clgauge::report
