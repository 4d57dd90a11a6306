# What clgauge and the layer tell each other. It is all that other folders may include from this one.
add_library(clgauge_layer_format STATIC format/recipe.cpp)
clgauge_headers(clgauge_layer_format)
target_link_libraries(clgauge_layer_format PUBLIC clgauge_contract)

# clgauge_opencl_layer(TARGET) builds the library that the ICD loader loads into a user's program. It links no
# other library of clgauge's, since those would bring their own dependencies into that program.
function(clgauge_opencl_layer target)
  set(folder ${CMAKE_CURRENT_FUNCTION_LIST_DIR})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  file(GLOB contract_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/bench/contract/*.cpp)
  add_library(${target} MODULE ${sources} ${contract_sources})
  target_include_directories(${target} PRIVATE $<TARGET_PROPERTY:clgauge_layer_format,INTERFACE_INCLUDE_DIRECTORIES>)
  target_include_directories(${target} SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS} ${xxhash_INCLUDE_DIRS})
  # Unless told to use memcpy, xxHash 0.8.1 reads on Arm in a way that breaks the rules of aliasing.
  target_compile_definitions(${target} PRIVATE CL_TARGET_OPENCL_VERSION=300 XXH_INLINE_ALL XXH_FORCE_MEMORY_ACCESS=0)
  target_link_libraries(${target} PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
  # The program has no sanitizer's run time, and may have another C++ library, or none.
  target_compile_options(${target} PRIVATE -fno-sanitize=all)
  target_link_options(${target} PRIVATE -fno-sanitize=all -static-libstdc++ -static-libgcc
                      LINKER:--version-script=${folder}/exports.map,--gc-sections,-z,nodelete)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME clgauge_layer LINK_DEPENDS ${folder}/exports.map)
endfunction()

clgauge_opencl_layer(clgauge_icd_layer)
set_target_properties(clgauge_icd_layer PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
