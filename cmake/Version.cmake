# Writes the source of BuiltVersion() (support/version.h) to OUTPUT, leaving it untouched if nothing changed.
set(commit "")
set(dirty false)
if(EXISTS "${SOURCE}/.git")
  execute_process(COMMAND git rev-parse --verify --quiet HEAD WORKING_DIRECTORY "${SOURCE}"
                  OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  # Only what goes into the program counts: a new result file does not make it another program.
  execute_process(COMMAND git --no-optional-locks status --porcelain -- CMakeLists.txt cmake bench kernels reference
                  WORKING_DIRECTORY "${SOURCE}" OUTPUT_VARIABLE changes ERROR_QUIET)
  if(changes)
    set(dirty true)
  endif()
endif()
file(CONFIGURE OUTPUT "${OUTPUT}" @ONLY CONTENT [[
#include "support/version.h"
const clgauge::Version& clgauge::BuiltVersion() {
  static constexpr Version kVersion{"@NUMBER@", "@commit@", @dirty@};
  return kVersion;
}
]])
