# The program that the tests profile, built as a user's would be: with no sanitizer. Then it and the layer once
# more, with ThreadSanitizer.
file(GLOB subject_sources CONFIGURE_DEPENDS profile/subject/*.cpp)
foreach(subject profile_subject profile_subject_tsan)
  add_executable(${subject} ${subject_sources})
  target_link_libraries(${subject} PRIVATE OpenCL::OpenCL Threads::Threads)
  target_compile_options(${subject} PRIVATE -fno-sanitize=all -O0)
  target_link_options(${subject} PRIVATE -fno-sanitize=all)
endforeach()
clgauge_opencl_layer(profile_layer_tsan)
foreach(target profile_subject_tsan profile_layer_tsan)
  target_compile_options(${target} PRIVATE -fsanitize=thread -O0)
  target_link_options(${target} PRIVATE -fsanitize=thread)
endforeach()

add_library(faulty_layer MODULE faults/faulty_layer.cpp)
target_include_directories(faulty_layer SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
target_compile_options(faulty_layer PRIVATE -fno-sanitize=all -O0)
target_link_options(faulty_layer PRIVATE -fno-sanitize=all)

target_compile_definitions(profile_tests PRIVATE
  CLGAUGE_FAULTY_LAYER="$<TARGET_FILE:faulty_layer>"
  CLGAUGE_SUBJECT="$<TARGET_FILE:profile_subject>"
  CLGAUGE_SANITIZED_SUBJECT="$<TARGET_FILE:profile_subject_tsan>"
  CLGAUGE_SANITIZED_LAYER="$<TARGET_FILE:profile_layer_tsan>")
add_dependencies(profile_tests faulty_layer profile_subject profile_subject_tsan profile_layer_tsan)
