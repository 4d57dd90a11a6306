# `cmake --install` and the Debian package. Kernels and the report's page are inside the program; the kernels
# are installed too, to be read, or copied for --kernel-dir.
include(GNUInstallDirs)
install(TARGETS clgauge)
install(TARGETS clgauge_icd_layer DESTINATION ${CMAKE_INSTALL_LIBDIR}/clgauge)
if(TARGET clgauge-source)
  install(TARGETS clgauge-source DESTINATION ${CMAKE_INSTALL_LIBEXECDIR}/clgauge)
endif()
install(DIRECTORY kernels DESTINATION ${CMAKE_INSTALL_DATADIR}/clgauge)
install(FILES README.md CHANGELOG.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The clgauge developers")
set(CPACK_PACKAGE_DESCRIPTION
    "Profiles OpenCL programs, diagnoses and tunes kernels, measures what each\ntechnique is worth on a device, and tracks all three over commits.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS diffutils)
# Tracking works without a driver, and matmul's peers are loaded only by their rows.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "pocl-opencl-icd | opencl-icd, git, libclblast1, libopenblas0")
include(CPack)
