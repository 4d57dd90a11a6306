pkg_check_modules(muparser REQUIRED IMPORTED_TARGET muparser>=2.3.3)
find_package(tomlplusplus 3.3 REQUIRED)

clgauge_layer(description PUBLIC clgauge_contract clgauge_execute PRIVATE ${CMAKE_DL_LIBS} PkgConfig::muparser tomlplusplus::tomlplusplus)
