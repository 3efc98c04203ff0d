option(VECTUNE_FUZZ "Link the libFuzzer targets. scripts/fuzz.sh sets the flags that they need" OFF)

# vectune_fuzzer(<name> <library>...) builds <name>_fuzz.cpp. The sources are listed even with the
# option off, since scripts/lint.sh checks only what compile_commands.json holds.
function(vectune_fuzzer name)
  add_library(fuzz_${name}_code OBJECT EXCLUDE_FROM_ALL ${name}_fuzz.cpp)
  target_link_libraries(fuzz_${name}_code PUBLIC fuzz_support ${ARGN})
  if(VECTUNE_FUZZ)
    add_executable(fuzz_${name})
    target_link_libraries(fuzz_${name} PRIVATE fuzz_${name}_code)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
    add_dependencies(fuzzers fuzz_${name})
  endif()
endfunction()

if(VECTUNE_FUZZ)
  add_custom_target(fuzzers)
endif()

# The linker sends the parsers' calls of vectune::read_file through support.cpp. If the symbol
# changes, the link fails.
set(read_file _ZN7vectune9read_fileERKNSt10filesystem7__cxx114pathEm)
add_library(fuzz_support STATIC EXCLUDE_FROM_ALL support.cpp)
target_link_libraries(fuzz_support PUBLIC core)
target_compile_definitions(fuzz_support PRIVATE
  VECTUNE_READ_FILE="${read_file}" VECTUNE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_options(fuzz_support INTERFACE LINKER:--wrap=${read_file})

vectune_fuzzer(size lang)
vectune_fuzzer(expression families)
vectune_fuzzer(constraint lang)
vectune_fuzzer(toml lang)
vectune_fuzzer(job job)
vectune_fuzzer(dump db_store)
vectune_fuzzer(source source)
vectune_fuzzer(npy op)
