find_package(GTest REQUIRED)
find_path(RAPIDCHECK_INCLUDE_DIR rapidcheck/gtest.h REQUIRED)
find_library(RAPIDCHECK_LIBRARY rapidcheck REQUIRED)
include(GoogleTest)

add_library(test_common STATIC common/program.cpp)
clgauge_headers(test_common)
target_include_directories(test_common SYSTEM PUBLIC ${RAPIDCHECK_INCLUDE_DIR})
target_link_libraries(test_common PUBLIC clgauge_support GTest::gmock_main ${RAPIDCHECK_LIBRARY})
target_compile_definitions(test_common PRIVATE CLGAUGE_PROGRAM="$<TARGET_FILE:clgauge>"
                                               CLGAUGE_SOURCE="${PROJECT_SOURCE_DIR}")

# clgauge_tests(FOLDER LIBRARY...) makes the program FOLDER_tests from that folder's *_test.cpp files.
function(clgauge_tests folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*_test.cpp)
  add_executable(${folder}_tests ${sources})
  target_link_libraries(${folder}_tests PRIVATE test_common ${ARGN})
  target_compile_options(${folder}_tests PRIVATE -O0)  # the code under test is optimised; this builds faster
  gtest_discover_tests(${folder}_tests TEST_PREFIX ${folder}. DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES
                       PROPERTIES ENVIRONMENT RC_PARAMS=seed=1 TIMEOUT 600)
endfunction()

clgauge_tests(support)
clgauge_tests(reference clgauge_reference PkgConfig::highway)
set_target_properties(reference_tests PROPERTIES UNITY_BUILD OFF)
clgauge_tests(stats clgauge_stats)
clgauge_tests(results clgauge_results)

clgauge_tests(tracking clgauge_tracking benchmark::benchmark)
clgauge_tests(report clgauge_report)
clgauge_tests(description clgauge_description clgauge_results)

clgauge_tests(families clgauge_families clgauge_measure clgauge_output)
if(TARGET clgauge-source)
  clgauge_tests(analysis clgauge_output)
  add_dependencies(analysis_tests clgauge)
  clgauge_tests(rewrites clgauge_analysis clgauge_opencl)
  clgauge_tests(tune clgauge_analysis)
  add_dependencies(rewrites_tests clgauge-source)
  add_dependencies(tune_tests clgauge clgauge-source)
  clgauge_tests(source clgauge_source)
  clgauge_tests(counts clgauge_counts clgauge_families clgauge_runner)
  clgauge_tests(init)
  add_dependencies(source_tests clgauge-source)
  add_dependencies(counts_tests clgauge-source)
endif()
clgauge_tests(profile clgauge_description clgauge_profile clgauge_results ${CMAKE_DL_LIBS})
include(profile/Subjects.cmake)
clgauge_tests(opencl clgauge_opencl)
clgauge_tests(model clgauge_model)
clgauge_tests(contract clgauge_contract)
clgauge_tests(execute clgauge_execute)
clgauge_tests(measure clgauge_measure clgauge_runner)
clgauge_tests(output clgauge_output)
clgauge_tests(cli clgauge_results)
clgauge_tests(released clgauge_families clgauge_results)

# The same walk under Oclgrind, which reports races and stray accesses but exits with 0.
find_program(OCLGRIND oclgrind)
if(NOT OCLGRIND)
  message(WARNING "Oclgrind was not found, so the kernels will not be checked for races")
elseif(NOT CLGAUGE_SANITIZE)
  foreach(family IN LISTS CLGAUGE_FAMILIES)
    add_test(NAME oclgrind.${family}
             COMMAND ${OCLGRIND} --data-races $<TARGET_FILE:families_tests> --gtest_filter=Registry/*/${family})
    list(APPEND simulated oclgrind.${family})
  endforeach()
  if(TARGET rewrites_tests)
    add_test(NAME oclgrind.rewrites COMMAND ${OCLGRIND} --data-races $<TARGET_FILE:rewrites_tests> --gtest_filter=Generated/Rewrite*)
    add_test(NAME oclgrind.spellings COMMAND ${OCLGRIND} --data-races $<TARGET_FILE:rewrites_tests> --gtest_filter=Generated/Spelling*)
    list(APPEND simulated oclgrind.rewrites oclgrind.spellings)
  endif()
  set_tests_properties(${simulated} PROPERTIES
    ENVIRONMENT CLGAUGE_DEVICE=oclgrind TIMEOUT 600
    FAIL_REGULAR_EXPRESSION "Invalid (read|write)|data race|divergence detected|Unaligned|OCLGRIND FATAL| 0 tests")
endif()

add_library(faulty_driver MODULE faults/faulty_driver.cpp)
target_link_libraries(faulty_driver PRIVATE ${CMAKE_DL_LIBS} OpenCL::OpenCL)
# It is loaded into shells too, which have no sanitizer's run time.
target_compile_options(faulty_driver PRIVATE -fno-sanitize=all)
target_link_options(faulty_driver PRIVATE -fno-sanitize=all)
clgauge_tests(faults clgauge_results clgauge_runner)
foreach(tests faults_tests tune_tests)
  target_compile_definitions(${tests} PRIVATE CLGAUGE_FAULTY_DRIVER="$<TARGET_FILE:faulty_driver>")
  add_dependencies(${tests} faulty_driver)
endforeach()

add_subdirectory(fuzz)
