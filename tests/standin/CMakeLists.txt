# Stand-ins for NVIDIA's libraries. Only LD_LIBRARY_PATH leads to them.

add_library(standin_script OBJECT script.cpp)
target_link_libraries(standin_script PUBLIC vectune_options PRIVATE nlohmann_json::nlohmann_json)
target_compile_options(standin_script PRIVATE -O0)
set_target_properties(standin_script PROPERTIES POSITION_INDEPENDENT_CODE ON)

set(driver_sources devices.cpp driver.cpp image.cpp kernels.cpp stream.cpp)
add_library(standin_cuda SHARED ${driver_sources})
vectune_unity(standin_cuda ${driver_sources})
target_link_libraries(standin_cuda PRIVATE standin_script cuda_headers)
set_target_properties(standin_cuda PROPERTIES OUTPUT_NAME cuda SOVERSION 1)

add_library(standin_nvml SHARED nvml.cpp)
target_link_libraries(standin_nvml PRIVATE standin_script)
set_target_properties(standin_nvml PROPERTIES OUTPUT_NAME nvidia-ml SOVERSION 1)
