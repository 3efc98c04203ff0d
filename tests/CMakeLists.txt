find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

# vectune_tests(<folder> <library>...) builds the folder's sources as one test program.
function(vectune_tests folder)
  string(MAKE_C_IDENTIFIER "test_${folder}" name)
  file(GLOB sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/*.cpp)
  add_executable(${name} ${sources})
  target_compile_options(${name} PRIVATE -O0)
  target_compile_definitions(${name} PRIVATE VECTUNE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_link_libraries(${name} PRIVATE ${ARGN} GTest::gmock GTest::gtest_main rapidcheck)
  add_test(NAME ${folder} COMMAND ${name} --gtest_brief=1)
  set_tests_properties(${folder} PROPERTIES ENVIRONMENT "RC_PARAMS=seed=1" TIMEOUT 600)
endfunction()

vectune_tests(tuner/core core)
vectune_tests(tuner/space space)
vectune_tests(tuner/stats stats)
vectune_tests(tuner/search search)
vectune_tests(tuner/kernel kernel cuda)
vectune_tests(tuner/tune tune)
vectune_tests(job job)
vectune_tests(db db sqlite nlohmann_json::nlohmann_json)

add_subdirectory(standin)
add_subdirectory(cli)

add_test(NAME gpu COMMAND ${PROJECT_SOURCE_DIR}/scripts/gpu-test.sh $<TARGET_FILE:vectune>)
set_tests_properties(gpu PROPERTIES SKIP_RETURN_CODE 77 RUN_SERIAL ON)
