# clgauge_headers(TARGET) lets TARGET, and whatever links it, include the current folder's headers as
# "FOLDER/file.h". No other path leads to them, so an include against the layers does not compile.
function(clgauge_headers target)
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME folder)
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/include)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${CMAKE_CURRENT_BINARY_DIR}/include/${folder} SYMBOLIC)
  target_include_directories(${target} PUBLIC ${CMAKE_CURRENT_BINARY_DIR}/include)
endfunction()

# clgauge_unite_folders(TARGET): under CMAKE_UNITY_BUILD, the sources of each folder compile as one, which reads
# their headers once. So names in unnamed namespaces must differ within a folder.
function(clgauge_unite_folders target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

# clgauge_layer(NAME [PUBLIC ...] [PRIVATE ...]) makes the library clgauge_NAME from the sources of the
# current folder, and of those below it that have no CMakeLists.txt of their own.
function(clgauge_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
  file(GLOB own_builds RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */CMakeLists.txt)
  foreach(build IN LISTS own_builds)
    cmake_path(GET build PARENT_PATH folder)
    list(FILTER sources EXCLUDE REGEX "^${folder}/")
  endforeach()
  add_library(clgauge_${name} STATIC ${sources})
  clgauge_headers(clgauge_${name})
  clgauge_unite_folders(clgauge_${name})
  target_link_libraries(clgauge_${name} ${ARGN})
endfunction()
