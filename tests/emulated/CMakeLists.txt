# The test exports headers, compiles them for the CPU and links them with this library.

set(sources main.cpp memory.cpp ptx.cpp threads.cpp)
add_library(emulator STATIC ${sources})
vectune_unity(emulator ${sources})
target_link_libraries(emulator PRIVATE vectune_options cuda_headers)
# A fortified longjmp refuses to change stacks.
target_compile_options(emulator PRIVATE -O2 -U_FORTIFY_SOURCE)

find_program(GXX g++ REQUIRED)
set(environment
  PYTHONDONTWRITEBYTECODE=1
  TEST_BINARY=$<TARGET_FILE:vectune>
  TEST_EMULATOR=$<TARGET_FILE:emulator>
  TEST_GXX=${GXX}
  TEST_CUDA_HEADERS=${cuda_headers_DIR})

add_test(NAME emulated
  COMMAND ${SYSTEM_PYTHON} -m pytest -q -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(emulated PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 600)
