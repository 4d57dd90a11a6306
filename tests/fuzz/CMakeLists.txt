# libFuzzer targets for the file readers. They are no part of `all`. From the project's root:
#
#   cmake -B build-fuzz -G Ninja -DCLGAUGE_TESTS=ON -DCLGAUGE_SANITIZE=ON -DCMAKE_CXX_COMPILER=clang++-16 \
#         -DCMAKE_CXX_FLAGS_RELEASE='-O1 -fsanitize=fuzzer-no-link'
#   cmake --build build-fuzz --target fuzzers
#   mkdir -p build-fuzz/corpus
#   build-fuzz/tests/fuzz/description_fuzzer -max_total_time=120 build-fuzz/corpus docs/examples
#
# The first folder gets new inputs, and any others hold samples. Without fuzzer-no-link the targets still build,
# but get no coverage of the readers to guide them.
add_custom_target(fuzzers)

# clgauge_fuzzer(NAME LIBRARY...) makes NAME_fuzzer. Where libFuzzer is not to be had, it is only for the linter.
function(clgauge_fuzzer name)
  set(target ${name}_fuzzer)
  if(CLGAUGE_SANITIZE AND CMAKE_CXX_COMPILER_ID STREQUAL Clang)
    add_executable(${target} EXCLUDE_FROM_ALL ${target}.cpp)
    target_compile_options(${target} PRIVATE -fsanitize=fuzzer)
    target_link_options(${target} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(${target} OBJECT EXCLUDE_FROM_ALL ${target}.cpp)
  endif()
  target_link_libraries(${target} PRIVATE ${ARGN})
  set_target_properties(${target} PROPERTIES UNITY_BUILD OFF)
  add_dependencies(fuzzers ${target})
endfunction()

clgauge_fuzzer(contracts clgauge_contract)
clgauge_fuzzer(description clgauge_description)
clgauge_fuzzer(profile clgauge_description clgauge_output)
clgauge_fuzzer(result clgauge_tracking)
clgauge_fuzzer(settings clgauge_tracking)
