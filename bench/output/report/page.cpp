#include "report/page.h"

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

#include "report/page_data.h"
#include "support/embedded.h"

namespace clgauge {

const EmbeddedFiles& ChartLibrary();
const EmbeddedFiles& PageFiles();

namespace report {
namespace {

// In the order of their names. Only main.js acts as it loads, and it waits for the whole document.
std::string FilesEndingIn(std::string_view extension) {
  std::string joined;
  for (const auto& [name, text] : PageFiles()) {
    if (name.ends_with(extension)) joined += text;
  }
  return joined;
}

}  // namespace

std::string RenderPage(const Contents& contents) {
  // Without a '<', no name can end the element that holds the data.
  const std::string data = boost::replace_all_copy(PageData(contents), "<", "\\u003c");
  return fmt::format(fmt::runtime(PageFiles().at("page.html")), fmt::arg("style", FilesEndingIn(".css")),
                     fmt::arg("library", ChartLibrary().begin()->second), fmt::arg("data", data),
                     fmt::arg("script", FilesEndingIn(".js")));
}

}  // namespace report
}  // namespace clgauge
