# One test for each file, so that ctest runs them side by side.

# The system's Python comes first: it is the one that sees the distribution's pytest.
find_program(SYSTEM_PYTHON python3 HINTS /usr/bin REQUIRED)
find_program(NVCC nvcc HINTS ${CUDA_ROOT}/bin ${cuda_root}/bin REQUIRED)

set(environment
  PYTHONDONTWRITEBYTECODE=1
  TEST_BINARY=$<TARGET_FILE:vectune>
  TEST_STANDIN=$<TARGET_FILE_DIR:standin_cuda>
  TEST_COMPILE_CACHE=${CMAKE_CURRENT_BINARY_DIR}/compile-cache
  TEST_NVCC=${NVCC})

file(GLOB files CONFIGURE_DEPENDS test_*.py)
foreach(file IN LISTS files)
  string(REGEX REPLACE ".*/test_(.*)\\.py" "cli/\\1" name ${file})
  add_test(NAME ${name} COMMAND ${SYSTEM_PYTHON} -m pytest -q -p no:cacheprovider ${file})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 600)
endforeach()
