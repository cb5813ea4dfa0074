# Compiles cuda/ as C++ against the headers of this folder, and everything under the sanitizers.
# A file in wrappers/ replaces its namesake in cuda/wrappers/.

find_library(MFS_BOOST_CONTEXT boost_context REQUIRED)

mfs_glob(kernel_sources cuda/*.cu tests/shim/*.cu tests/shim/*.cpp)
list(FILTER kernel_sources EXCLUDE REGEX "^cuda/wrappers/")
mfs_add_sources(mfsolve_objects ${kernel_sources})
# Single contributions multiply as on Hopper, and single panels as on other GPUs.
set_property(SOURCE ${PROJECT_BINARY_DIR}/forms/cuda/eliminate.cu.single.cpp
             PROPERTY COMPILE_DEFINITIONS HAS_WARPGROUP_MMA=0)
target_link_libraries(mfsolve_dependencies INTERFACE ${MFS_BOOST_CONTEXT})

set(MFS_SANITIZERS address,undefined CACHE STRING "The shim's sanitizers; it needs address")
set(sanitizers -fsanitize=${MFS_SANITIZERS} -fno-sanitize-recover=all)
target_include_directories(mfsolve_settings BEFORE INTERFACE tests/shim)
target_compile_definitions(mfsolve_settings INTERFACE MFS_SHIM=1)
target_compile_options(mfsolve_settings INTERFACE -O1 -g1 -fno-omit-frame-pointer ${sanitizers}
    "$<$<COMPILE_LANGUAGE:CXX>:SHELL:-include cuda_runtime.h>"
    # As on the GPU, each file keeps its own inline functions: a real and a complex one share a name.
    "$<$<COMPILE_LANGUAGE:CXX>:-fno-weak>"
    "$<$<COMPILE_LANGUAGE:CXX>:-fno-strict-aliasing;-fno-exceptions;-Wno-unknown-pragmas>")
target_link_options(mfsolve_settings INTERFACE ${sanitizers})
