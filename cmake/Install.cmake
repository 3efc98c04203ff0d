# `cmake --install`, and the .deb and the tarball that cpack makes of it. Nothing installed names
# the prefix, so the tree can be moved.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(data_folder ${CMAKE_INSTALL_DATADIR}/vectune)
set(package_folder ${CMAKE_INSTALL_DATADIR}/cmake/vectune)
set(staging ${PROJECT_BINARY_DIR}/packaging)

install(TARGETS vectune EXPORT vectune)
install(DIRECTORY configs templates DESTINATION ${data_folder} PATTERN __pycache__ EXCLUDE)
install(FILES packaging/completion.sh
  DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME vectune)

# The docs link to ../configs and ../templates, which live elsewhere because slim images drop
# share/doc.
file(RELATIVE_PATH docs_to_data ${CMAKE_INSTALL_FULL_DOCDIR} ${CMAKE_INSTALL_FULL_DATADIR}/vectune)
file(MAKE_DIRECTORY ${staging}/links)
foreach(folder configs templates)
  file(CREATE_LINK ${docs_to_data}/${folder} ${staging}/links/${folder} SYMBOLIC)
endforeach()
install(DIRECTORY docs ${staging}/links/ TYPE DOC)
install(FILES README.md LICENSE TYPE DOC)

write_basic_package_version_file(${staging}/vectune-config-version.cmake
  COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)
install(EXPORT vectune NAMESPACE vectune:: FILE vectune-targets.cmake DESTINATION ${package_folder})
install(FILES packaging/vectune-config.cmake ${staging}/vectune-config-version.cmake
  DESTINATION ${package_folder})

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_FILE_NAME vectune-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_PACKAGE_CONTACT "The vectune project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "autotuner for CUDA vector kernels")
set(CPACK_PACKAGE_DESCRIPTION
  "Finds the fastest CUDA kernel for a vector operation, remembers it per GPU
model and size, and hands it back as source. Tuning needs an NVIDIA driver and
NVRTC 12.4 or later. Querying and exporting need neither.")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
# The driver and NVRTC are no dependencies: they are opened at run time, and often come from
# outside apt.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS bash-completion)
include(CPack)
