clgauge_layer(profile
  PUBLIC clgauge_layer_format clgauge_model
  PRIVATE clgauge_description clgauge_results clgauge_source Threads::Threads ${CMAKE_DL_LIBS})
add_dependencies(clgauge_profile clgauge_icd_layer)

include(GNUInstallDirs)
file(RELATIVE_PATH from_bin ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/clgauge)
set_source_files_properties(loading.cpp PROPERTIES COMPILE_DEFINITIONS
  "CLGAUGE_LIB_FROM_BIN=\"${from_bin}\";CLGAUGE_ARCHITECTURE=\"${CMAKE_LIBRARY_ARCHITECTURE}\"")
