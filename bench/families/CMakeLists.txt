clgauge_layer(families PUBLIC clgauge_harness)

set(declarations "")
set(calls "")
foreach(family IN LISTS CLGAUGE_FAMILIES)
  if(NOT EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${family}.cpp)
    continue()
  endif()
  string(APPEND declarations "namespace ${family} { Family Describe(); }\n")
  string(APPEND calls "${family}::Describe(), ")
endforeach()
file(CONFIGURE OUTPUT all.cpp @ONLY CONTENT [[
#include "families/families.h"
namespace clgauge::families {
@declarations@
const std::vector<Family>& All() {
  static const std::vector<Family> kAll{@calls@};
  return kAll;
}
}
]])
target_sources(clgauge_families PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/all.cpp)
