# Everything is header-only or static, so that the program can be copied to a GPU host.

find_package(Threads REQUIRED)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)

function(vectune_headers target header)
  find_path(${target}_DIR ${header} REQUIRED ${ARGN})
  add_library(${target} INTERFACE)
  target_include_directories(${target} SYSTEM INTERFACE ${${target}_DIR})
endfunction()

# Debian has no static fmt, and with headers alone every source file compiles all of it, which
# doubles the build's time. What has to be compiled once differs between its major versions.
if(fmt_VERSION_MAJOR EQUAL 9)
  vectune_headers(fmt_headers fmt/format-inl.h)
  add_library(formatting STATIC ${CMAKE_CURRENT_LIST_DIR}/fmt.cpp)
  target_link_libraries(formatting PUBLIC fmt_headers)
else()
  add_library(formatting INTERFACE)
  target_link_libraries(formatting INTERFACE fmt::fmt-header-only)
endif()

# The CMake target of toml++ would force its shared library.
vectune_headers(toml_headers toml++/toml.h)
vectune_headers(xxhash_headers xxhash.h)
target_compile_definitions(xxhash_headers INTERFACE XXH_INLINE_ALL)

# conda-forge has these only as shared libraries, which must win over the system's static ones
# because its headers do.
find_library(SQLITECPP_LIBRARY NAMES libSQLiteCpp.a SQLiteCpp NAMES_PER_DIR REQUIRED)
find_library(SQLITE_LIBRARY NAMES libsqlite3.a sqlite3 NAMES_PER_DIR REQUIRED)
vectune_headers(sqlite SQLiteCpp/SQLiteCpp.h)
target_link_libraries(sqlite INTERFACE
  ${SQLITECPP_LIBRARY} ${SQLITE_LIBRARY} Threads::Threads ${CMAKE_DL_LIBS})
find_library(ZLIB_LIBRARY NAMES libz.a z NAMES_PER_DIR REQUIRED)
vectune_headers(zlib zlib.h)
target_link_libraries(zlib INTERFACE ${ZLIB_LIBRARY})

# Only the headers of CUDA are needed to build. Its libraries are opened at run time.
set(CUDA_ROOT "" CACHE PATH "A CUDA toolkit, version 12 or later")
vectune_headers(cuda_headers nvrtc.h
  HINTS ${CUDA_ROOT} ENV CUDA_HOME ENV CUDA_PATH ENV CONDA_PREFIX /usr/local/cuda
  PATH_SUFFIXES include targets/${CMAKE_SYSTEM_PROCESSOR}-linux/include nvidia/cu13/include)
