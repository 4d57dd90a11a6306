clgauge_layer(support
  PUBLIC cereal::cereal fmt::fmt
  PRIVATE Boost::headers PkgConfig::rapidjson PkgConfig::xxhash Threads::Threads)

# Runs at every build, since a commit changes no file that the build depends on.
set(built_version ${CMAKE_CURRENT_BINARY_DIR}/built_version.cpp)
add_custom_target(clgauge_version
  COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -DNUMBER=${PROJECT_VERSION} -DOUTPUT=${built_version}
          -P ${PROJECT_SOURCE_DIR}/cmake/Version.cmake
  BYPRODUCTS ${built_version}
  VERBATIM)
target_sources(clgauge_support PRIVATE ${built_version})
add_dependencies(clgauge_support clgauge_version)

if(CLGAUGE_SANITIZE)
  # RapidJSON 1.1 adds to a null pointer to find that an empty stack is full.
  set_source_files_properties(json_writer.cpp PROPERTIES COMPILE_OPTIONS -fno-sanitize=pointer-overflow)
endif()
