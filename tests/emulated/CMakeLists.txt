# The test exports headers, compiles them for the CPU and links them with this library.

# main.cpp stays a unit of its own, so that a program can have another.
set(sources arithmetic.cpp memory.cpp ptx.cpp runtime.cpp threads.cpp)
add_library(emulator STATIC ${sources} main.cpp)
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

foreach(name templates rows)
  add_test(NAME emulated/${name} COMMAND ${SYSTEM_PYTHON} -m pytest -q -p no:cacheprovider
    ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py)
  set_tests_properties(emulated/${name} PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 900)
endforeach()
