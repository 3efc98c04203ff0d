option(VECTUNE_UNITY "Compile the sources of each library and test program as one unit" ON)

add_library(vectune_options INTERFACE)
target_include_directories(vectune_options INTERFACE ${PROJECT_SOURCE_DIR})
target_link_libraries(vectune_options INTERFACE formatting Threads::Threads)
target_compile_definitions(vectune_options INTERFACE VECTUNE_VERSION="${PROJECT_VERSION}")
target_compile_options(vectune_options INTERFACE
  -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion
  -Wno-missing-field-initializers
  # g++ 12 reports overlaps that do not exist in std::string's operator+.
  $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>
  $<$<BOOL:${VECTUNE_WERROR}>:-Werror>)

# These read flags, write text and wait for other programs. -O1 compiles them in three fifths of the
# time.
set(cold_folders "src|tuner/(inspect|jit|families|steps|codegen|check|op|measure)")

# Each is a unit of its own. CLI11 takes as long to compile as a whole module, and in a larger unit
# g++ inlines less of the JSON code that dumps spend their time in.
set(lone_sources "src/cli/command_line|db/json")

# The modules that are not cold, for the program to link first. The linker keeps the first copy of a
# template or inline function, and the store must not be left with a report's -O1 copy.
add_library(hot_code INTERFACE)

# vectune_unity(<target> <source>...)
#
# Compiles these sources of the target as one unit, so that library headers are parsed, and their
# templates compiled, once. File-local names must therefore differ among them.
function(vectune_unity target)
  list(LENGTH ARGN count)
  if(VECTUNE_UNITY AND count GREATER 1)
    set_source_files_properties(${ARGN} PROPERTIES UNITY_GROUP ${target})
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP
      UNITY_BUILD_CODE_BEFORE_INCLUDE "// NOLINTNEXTLINE(bugprone-suspicious-include)")
  endif()
endfunction()

# vectune_library(<name> <source>...)
function(vectune_library name)
  add_library(${name} STATIC ${ARGN})
  target_link_libraries(${name} PUBLIC vectune_options)

  set(together "")
  foreach(source IN LISTS ARGN)
    if(NOT source MATCHES "/(${lone_sources})\\.cpp$")
      list(APPEND together ${source})
    endif()
  endforeach()
  vectune_unity(${name} ${together})

  file(RELATIVE_PATH first ${PROJECT_SOURCE_DIR} ${ARGV1})
  if(first MATCHES "^(${cold_folders})/")
    target_compile_options(${name} PRIVATE $<$<CONFIG:Release>:-O1>)
  else()
    target_sources(hot_code INTERFACE $<TARGET_OBJECTS:${name}>)
  endif()
endfunction()

# vectune_module(<name> <folder> [PUBLIC <library>...] [PRIVATE <library>...])
#
# A library of the sources in the folder and its subfolders.
function(vectune_module name folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${folder}/*.cpp)
  vectune_library(${name} ${sources})
  target_link_libraries(${name} PUBLIC ${ARGN})
endfunction()
