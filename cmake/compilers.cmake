# Chooses how kernels are compiled (mfs_kernels: CUDA, SHIM or NONE), and gathers the flags of all
# the project's sources in the target mfsolve_settings.

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CUDA_STANDARD 17)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# Relative paths let different checkouts share cached objects. The cache must hash whole headers,
# since its preprocessor would see the code of only one GPU.
find_program(MFS_CCACHE ccache)
if(MFS_CCACHE AND PROJECT_IS_TOP_LEVEL)
    foreach(language C CXX CUDA)
        set(CMAKE_${language}_COMPILER_LAUNCHER
            env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} CCACHE_NOHASHDIR=1 CCACHE_DEPEND=1 ${MFS_CCACHE})
    endforeach()
endif()

if(MFS_CUDA MATCHES "^(AUTO|ON)$" AND NOT DEFINED ENV{CUDACXX})
    find_program(CMAKE_CUDA_COMPILER nvcc HINTS ENV CUDA_PATH PATHS /usr/local/cuda
                 PATH_SUFFIXES bin)
endif()
if(MFS_CUDA STREQUAL "SHIM")
    set(mfs_kernels SHIM)
    enable_language(CXX)
elseif(NOT MFS_CUDA OR (MFS_CUDA STREQUAL "AUTO" AND CMAKE_CUDA_COMPILER MATCHES "NOTFOUND"))
    set(mfs_kernels NONE)
else()
    set(mfs_kernels CUDA)
    if(NOT CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
        # The GPUs at hand, or else Hopper with PTX for later ones.
        execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
                        OUTPUT_VARIABLE found RESULT_VARIABLE no_gpu ERROR_QUIET)
        if(no_gpu)
            set(found 9.0)
        endif()
        string(REPLACE "." "" found "${found}")
        string(REGEX MATCHALL "[0-9]+" found "${found}")
        list(REMOVE_DUPLICATES found)
        set(CMAKE_CUDA_ARCHITECTURES ${found} CACHE STRING "Compute capabilities to compile for")
    endif()
    set(CMAKE_CUDA_RUNTIME_LIBRARY None) # dependencies.cmake names the static one
    enable_language(CXX CUDA)
endif()
message(STATUS "mfsolve's GPU kernels: ${mfs_kernels} ${CMAKE_CUDA_ARCHITECTURES}")

add_library(mfsolve_settings INTERFACE)
target_include_directories(mfsolve_settings INTERFACE include src cuda)
target_compile_definitions(mfsolve_settings INTERFACE _GNU_SOURCE
                           MFS_CUDA=$<NOT:$<STREQUAL:${mfs_kernels},NONE>>)
target_compile_options(mfsolve_settings INTERFACE
    "$<$<COMPILE_LANGUAGE:C,CXX>:-Wall;-Wextra;-fno-math-errno>"
    # Complex products inline, without the library call that recovers infinities from NaN.
    "$<$<COMPILE_LANG_AND_ID:C,GNU>:-fcx-fortran-rules;-fno-semantic-interposition>"
    "$<$<COMPILE_LANGUAGE:CXX>:-Wno-missing-field-initializers>"
    "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wall,-Wextra,-Wno-missing-field-initializers>"
    "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-fno-gnu-unique>" # such symbols cannot be made local
    # As kernels, a C source leaves unused what only its host part needs.
    "$<$<COMPILE_LANGUAGE:CUDA>:-diag-suppress=177>")
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64" AND NOT CMAKE_C_FLAGS MATCHES "-march=")
    # The ordering lives on popcnt, which every processor since 2011 has.
    target_compile_options(mfsolve_settings INTERFACE $<$<COMPILE_LANGUAGE:C>:-march=x86-64-v2>)
endif()
if(MFS_WERROR)
    target_compile_options(mfsolve_settings INTERFACE
                           $<IF:$<COMPILE_LANGUAGE:CUDA>,-Werror=all-warnings,-Werror>)
endif()
