# clgauge_layer(NAME [PUBLIC ...] [PRIVATE ...]) makes the library clgauge_NAME from the sources of the
# current folder. Each layer's tests link that layer alone, so a dependency the wrong way fails the build.
function(clgauge_layer name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_library(clgauge_${name} STATIC ${sources})
  target_include_directories(clgauge_${name} PUBLIC ${PROJECT_SOURCE_DIR}/bench ${PROJECT_SOURCE_DIR})
  target_link_libraries(clgauge_${name} ${ARGN})
endfunction()
