# What find_package(vectune) reads: the program, as vectune::vectune, and one function.

if(CMAKE_VERSION VERSION_LESS 3.22)
  set(vectune_FOUND FALSE)
  set(vectune_NOT_FOUND_MESSAGE "vectune needs CMake 3.22 or later")
  return()
endif()
cmake_policy(VERSION 3.22)

include("${CMAKE_CURRENT_LIST_DIR}/vectune-targets.cmake")

# vectune_add_header(<target> HEADER <name> DATABASE <file> [GPU <name>...] [JOB <file>]
#                    [OPTIONS <flag of export>...] [DEPENDS <file>...])
#
# Makes an interface library. What links it can include <name>, which the build exports from the
# database, or from a dump that ends in .jsonl, with --strict.
function(vectune_add_header target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "HEADER;DATABASE;JOB" "GPU;OPTIONS;DEPENDS")
  set(call "vectune_add_header(${target})")
  if(DEFINED arg_UNPARSED_ARGUMENTS)
    list(GET arg_UNPARSED_ARGUMENTS 0 word)
    message(FATAL_ERROR "${call}: unknown argument '${word}'. Flags of export go after OPTIONS")
  endif()
  foreach(keyword HEADER DATABASE GPU JOB)
    if("${arg_${keyword}}" STREQUAL "" AND
       (keyword MATCHES "HEADER|DATABASE" OR keyword IN_LIST arg_KEYWORDS_MISSING_VALUES))
      message(FATAL_ERROR "${call}: give ${keyword} a value")
    endif()
  endforeach()
  if(IS_ABSOLUTE "${arg_HEADER}")
    message(FATAL_ERROR "${call}: HEADER is the name to #include, such as add.cuh, not a full path")
  endif()

  set(folder "${CMAKE_CURRENT_BINARY_DIR}/vectune/${target}")
  set(header "${folder}/include/${arg_HEADER}")
  cmake_path(GET header PARENT_PATH header_folder)
  cmake_path(ABSOLUTE_PATH arg_DATABASE OUTPUT_VARIABLE database)
  set(inputs "${database}")
  foreach(file IN LISTS arg_JOB arg_DEPENDS)
    cmake_path(ABSOLUTE_PATH file)
    list(APPEND inputs "${file}")
  endforeach()

  set(import "")
  if(database MATCHES "\\.jsonl$")
    # Into a new database, or results that have left the dump would stay.
    set(import
      COMMAND "${CMAKE_COMMAND}" -E rm -f "${folder}/results.db"
      COMMAND vectune::vectune db import "${database}" --db "${folder}/results.db")
    set(database "${folder}/results.db")
  endif()
  list(TRANSFORM arg_GPU PREPEND --gpu=)

  # --strict refuses shipped results, so they would fail a database that lacks one of their sizes.
  add_custom_command(OUTPUT "${header}"
    COMMAND "${CMAKE_COMMAND}" -E make_directory "${header_folder}"
    ${import}
    COMMAND vectune::vectune export ${arg_JOB} ${arg_GPU} ${arg_OPTIONS}
            --strict --no-shipped --db "${database}" -o "${header}"
    DEPENDS "$<TARGET_FILE:vectune::vectune>" ${inputs}
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    COMMENT "Exporting ${arg_HEADER} from ${arg_DATABASE}"
    VERBATIM)
  add_library(${target} INTERFACE "${header}")
  target_include_directories(${target} INTERFACE "$<BUILD_INTERFACE:${folder}/include>")
  target_compile_features(${target} INTERFACE cuda_std_17)
endfunction()
