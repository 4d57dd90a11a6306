add_subdirectory(support)
add_subdirectory(results)
add_subdirectory(cli)

add_executable(clgauge main.cpp)
target_link_libraries(clgauge PRIVATE clgauge_cli)
set_target_properties(clgauge PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
