# From the bottom up: a layer uses only those above it in this list.
add_subdirectory(support)
add_subdirectory(stats)
add_subdirectory(results)
add_subdirectory(model)
add_subdirectory(source)
add_subdirectory(opencl)
add_subdirectory(execute)
add_subdirectory(measure)
add_subdirectory(families)
add_subdirectory(description)
add_subdirectory(init)
add_subdirectory(runner)
add_subdirectory(profile)
add_subdirectory(tracking)
add_subdirectory(analysis/counts)
add_subdirectory(analysis)
add_subdirectory(output)
add_subdirectory(output/report)
add_subdirectory(cli)

# A new user waits for the first build. These layers time nothing and have no long loops, and lighter
# optimisation saves a third of their part.
foreach(layer analysis cli init output runner)
  target_compile_options(clgauge_${layer} PRIVATE $<$<CONFIG:Release>:-Og>)
endforeach()
target_compile_options(clgauge_description PRIVATE $<$<CONFIG:Release>:-O1>)  # its loops wait for muparser

add_executable(clgauge main.cpp)
target_link_libraries(clgauge PRIVATE clgauge_cli)
set_target_properties(clgauge PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
if(TARGET clgauge-source)
  add_dependencies(clgauge clgauge-source)
endif()
