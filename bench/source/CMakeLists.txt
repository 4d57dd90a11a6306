# This folder is the client, which needs no Clang. Those below it make the executable clgauge-source: a
# process that holds Clang's libraries cannot also hold a driver that is built on another LLVM.
file(GLOB client_sources CONFIGURE_DEPENDS *.cpp)
add_library(clgauge_source STATIC ${client_sources})
clgauge_headers(clgauge_source)
target_link_libraries(clgauge_source PUBLIC clgauge_contract)

include(GNUInstallDirs)
file(RELATIVE_PATH from_bin ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBEXECDIR}/clgauge)
set_source_files_properties(client.cpp PROPERTIES COMPILE_DEFINITIONS CLGAUGE_LIBEXEC_FROM_BIN="${from_bin}")

include(${PROJECT_SOURCE_DIR}/cmake/ClangLibraries.cmake)
if(NOT TARGET clang_libraries)
  return()
endif()

# A search waits for every schedule, so these are optimised. They are linked first, so that their copies of
# inline functions are the ones that stay.
file(GLOB nest_sources CONFIGURE_DEPENDS nest/*.cpp schedules/*.cpp)
add_library(clgauge_nest OBJECT ${nest_sources})
clgauge_unite_folders(clgauge_nest)
target_link_libraries(clgauge_nest PRIVATE clgauge_source)
target_compile_options(clgauge_nest PRIVATE -O1 -fno-sanitize=all)

file(GLOB front_end_sources CONFIGURE_DEPENDS */*.cpp)
list(REMOVE_ITEM front_end_sources ${nest_sources})
add_executable(clgauge-source $<TARGET_OBJECTS:clgauge_nest> ${front_end_sources})
clgauge_unite_folders(clgauge-source)
target_link_libraries(clgauge-source PRIVATE clgauge_source clang_libraries)
# Clang's headers are slow to optimise, and the time goes to its library. That has no sanitizer, so inline
# code that poisons its allocator would see false faults.
target_compile_options(clgauge-source PRIVATE -O0 -fno-sanitize=all)
set_target_properties(clgauge-source PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
                                                INSTALL_RPATH_USE_LINK_PATH ON)
cmake_path(REPLACE_FILENAME CLANG_OPENCL_HEADER opencl-c.h OUTPUT_VARIABLE long_header)
clgauge_embed(clgauge-source FrontEndFiles ${CLANG_OPENCL_HEADER} ${long_header}
              ${CMAKE_CURRENT_SOURCE_DIR}/instrument/runtime.cl)
