clgauge_layer(families PUBLIC clgauge_model PRIVATE clgauge_opencl)

set(declarations "")
set(calls "")
foreach(family IN LISTS CLGAUGE_FAMILIES)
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

# Optional peers for matmul, which needs their headers now and loads the libraries at run time.
foreach(peer clblast openblas)
  pkg_check_modules(${peer} ${peer})
  if(${peer}_FOUND)
    string(TOUPPER CLGAUGE_${peer} macro)
    target_include_directories(clgauge_families SYSTEM PRIVATE ${${peer}_INCLUDE_DIRS})
    set_property(SOURCE matmul_peers.cpp APPEND PROPERTY COMPILE_DEFINITIONS ${macro})
  endif()
endforeach()
target_link_libraries(clgauge_families PRIVATE ${CMAKE_DL_LIBS})
