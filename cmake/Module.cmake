add_library(vectune_options INTERFACE)
target_include_directories(vectune_options INTERFACE ${PROJECT_SOURCE_DIR})
target_link_libraries(vectune_options INTERFACE formatting Threads::Threads)
target_compile_options(vectune_options INTERFACE
  -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion
  -Wno-missing-field-initializers
  # g++ 12 reports overlaps that do not exist in std::string's operator+.
  $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>
  $<$<BOOL:${VECTUNE_WERROR}>:-Werror>)

# vectune_module(<name> <folder> [PUBLIC <library>...] [PRIVATE <library>...])
function(vectune_module name folder)
  file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${folder}/*.cpp)
  add_library(${name} STATIC ${sources})
  target_link_libraries(${name} PUBLIC vectune_options ${ARGN})
endfunction()
