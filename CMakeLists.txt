cmake_minimum_required(VERSION 3.22)
project(vectune VERSION 0.1.0 LANGUAGES CXX)

option(VECTUNE_TESTS "Build the tests" ON)
option(VECTUNE_WERROR "Treat compiler warnings as errors" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_CXX_FLAGS_RELEASE "-O2")
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

include(cmake/Dependencies.cmake)
include(cmake/Module.cmake)
include(cmake/Embed.cmake)

# One library per folder. A module may include only what it links.
vectune_module(core tuner/core PRIVATE xxhash_headers)
vectune_module(space tuner/space PUBLIC core)
vectune_module(stats tuner/stats PUBLIC core)
vectune_module(search tuner/search PUBLIC space stats)
include(db/db.cmake OPTIONAL)

if(VECTUNE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
