# The sources outside text/ need only headers and xxHash, so that the layer can compile them too.
clgauge_layer(contract PUBLIC clgauge_model PRIVATE Boost::headers PkgConfig::rapidjson PkgConfig::xxhash)
clgauge_embed(clgauge_contract ContractFiles ${CMAKE_CURRENT_SOURCE_DIR}/text/c_header.h.in)

if(CLGAUGE_SANITIZE)
  # RapidJSON 1.1 adds to a null pointer to find that an empty stack is full.
  target_compile_options(clgauge_contract PRIVATE -fno-sanitize=pointer-overflow)
endif()
