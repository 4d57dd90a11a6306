cmake_minimum_required(VERSION 3.25)
project(clgauge VERSION 0.3.0 LANGUAGES CXX
        DESCRIPTION "Measures why OpenCL code is slow, on your own device")

option(CMAKE_UNITY_BUILD "Compile each folder's sources as one, which is far quicker from scratch" ON)
option(CLGAUGE_TESTS "Build the tests" OFF)
option(CLGAUGE_WARNINGS_AS_ERRORS "Treat compiler warnings as errors" OFF)
option(CLGAUGE_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${CLGAUGE_WARNINGS_AS_ERRORS})

# Descriptions leave most fields at their defaults on purpose.
add_compile_options(-Wall -Wextra -Wpedantic -Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  add_compile_options(-Wno-restrict)  # misfires inside std::string: GCC bug 105329
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_UNITY_BUILD)
  add_compile_options(-Wno-subobject-linkage)  # it takes the included sources for headers
endif()
if(CLGAUGE_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_compile_definitions(CLGAUGE_SANITIZE)
  add_link_options(-fsanitize=address,undefined)
endif()

find_package(benchmark 1.7 REQUIRED)
find_package(Boost 1.74 CONFIG REQUIRED)
find_package(cereal REQUIRED)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(OpenCL REQUIRED)
find_package(TBB REQUIRED)
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(highway REQUIRED IMPORTED_TARGET libhwy)
pkg_check_modules(rapidjson REQUIRED IMPORTED_TARGET RapidJSON)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)

include(cmake/Embed.cmake)
include(cmake/Layer.cmake)

# The families, in the order that they run. The two ceilings come first.
set(CLGAUGE_FAMILIES
    stream flops atomics arrays access compile
    stencil matmul black_scholes mandelbrot convolution spigot end_to_end
    occupancy divergence contention banks aliasing layout transpose reduction fusion math launch transfer)

add_subdirectory(reference)
add_subdirectory(bench)
include(cmake/Package.cmake)
if(CLGAUGE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
