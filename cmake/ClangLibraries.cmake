# Defines the target clang_libraries and CLANG_OPENCL_HEADER, if Clang 16 to 20 is there to link with.
# Clang's own CMake package is not used: it needs every static library and tool of LLVM to be installed.
option(CLGAUGE_CLANG "Build clgauge-source, which init, diagnose and tune need" ON)
if(NOT CLGAUGE_CLANG)
  return()
endif()

# Clang's C++ interface changes between versions, and one that does not compile would stop the whole build.
set(versions "(1[6-9]|20)")
file(GLOB roots /usr/lib/llvm-*)
list(FILTER roots INCLUDE REGEX "-${versions}$")
list(SORT roots COMPARE NATURAL ORDER DESCENDING)
find_path(CLANG_INCLUDE_DIR clang/Tooling/Tooling.h HINTS ${roots} PATH_SUFFIXES include
          DOC "The headers of Clang 16 to 20")
if(CLANG_INCLUDE_DIR)
  file(STRINGS ${CLANG_INCLUDE_DIR}/clang/Basic/Version.inc known_version REGEX "VERSION_MAJOR ${versions}$")
  cmake_path(GET CLANG_INCLUDE_DIR PARENT_PATH root)
  file(GLOB resource_folders ${root}/lib*/clang/*/include)
  find_file(CLANG_OPENCL_HEADER opencl-c-base.h PATHS ${resource_folders} NO_DEFAULT_PATH)
  find_library(CLANG_LIBRARY clang-cpp PATHS ${root}/lib ${root}/lib64 NO_DEFAULT_PATH)
  find_library(LLVM_LIBRARY LLVM PATHS ${root}/lib ${root}/lib64 NO_DEFAULT_PATH)
endif()
if(NOT (known_version AND CLANG_OPENCL_HEADER AND CLANG_LIBRARY AND LLVM_LIBRARY))
  message(WARNING "The libraries of Clang 16 to 20 were not found, so init, diagnose and tune will not work")
  return()
endif()

add_library(clang_libraries INTERFACE IMPORTED)
target_include_directories(clang_libraries INTERFACE ${CLANG_INCLUDE_DIR})
target_link_libraries(clang_libraries INTERFACE ${CLANG_LIBRARY} ${LLVM_LIBRARY})
# As the libraries were built: the assertions in their headers call functions that only a debug build has.
target_compile_definitions(clang_libraries INTERFACE NDEBUG)
