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
vectune_module(source tuner/source PUBLIC core)
vectune_module(op tuner/op PUBLIC source space)
vectune_module(kernel tuner/kernel PUBLIC op space PRIVATE toml_headers)
vectune_module(process tuner/process PUBLIC core nlohmann_json::nlohmann_json)
vectune_module(cuda tuner/cuda PUBLIC core PRIVATE cuda_headers ${CMAKE_DL_LIBS})
vectune_module(jit tuner/jit PUBLIC process source PRIVATE cuda)
vectune_module(inspect tuner/inspect PUBLIC jit)
vectune_module(measure tuner/measure PUBLIC kernel jit cuda)
vectune_module(tune tuner/tune PUBLIC measure search)
include(db/db.cmake)
vectune_module(job src/job PUBLIC tune inspect db PRIVATE toml_headers)
vectune_module(report src/report PUBLIC job)
vectune_module(export src/export PUBLIC report)
vectune_module(cli src/cli PUBLIC export PRIVATE CLI11::CLI11)

add_executable(vectune src/main.cpp)
target_link_libraries(vectune PRIVATE cli)
set_source_files_properties(
  src/job/tuning_run.cpp src/export/bare_kernel.cpp src/export/cuda_header.cpp src/export/own_header.cpp
  src/export/submission.cpp src/export/torch_module.cpp src/cli/command_line.cpp
  PROPERTIES COMPILE_DEFINITIONS VECTUNE_VERSION="${PROJECT_VERSION}")

file(GLOB templates LIST_DIRECTORIES false CONFIGURE_DEPENDS templates/*/*)
vectune_embed(kernel template_files ${templates})
get_filename_component(cuda_root ${cuda_headers_DIR} DIRECTORY)
target_compile_definitions(cuda PRIVATE VECTUNE_CUDA_ROOT="${cuda_root}")

include(cmake/Install.cmake)

if(VECTUNE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
