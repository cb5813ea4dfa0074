# The shared and the static library. Both export mfs_* alone, and hold a private CUDA runtime.

add_library(mfsolve SHARED)
target_link_libraries(mfsolve PRIVATE mfsolve_objects)
target_link_options(mfsolve PRIVATE LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map)
set(mfs_soversion ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
set_target_properties(mfsolve PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${mfs_soversion})

# An archive has no list of exports, so all objects become one, whose other symbols are made local.
# Further arguments go to the linker.
function(mfs_merge_objects output)
    add_custom_command(OUTPUT ${output} DEPENDS mfsolve_objects $<TARGET_OBJECTS:mfsolve_objects>
        COMMAND ${CMAKE_LINKER} -r -d --force-group-allocation -o ${output}
                $<TARGET_OBJECTS:mfsolve_objects> ${ARGN}
        COMMAND ${CMAKE_OBJCOPY} --wildcard --keep-global-symbol=mfs_* ${output}
        COMMAND_EXPAND_LISTS VERBATIM)
endfunction()

set(mfs_static_needs ${MFS_AMD} ${MFS_OPENBLAS} ${OpenMP_C_LIB_NAMES} m)
if(mfs_kernels STREQUAL "CUDA")
    mfs_merge_objects(mfsolve.o $<TARGET_FILE:CUDA::cudart_static>)
    list(APPEND mfs_static_needs stdc++ dl rt)
else()
    mfs_merge_objects(mfsolve.o)
endif()
add_library(mfsolve_static STATIC mfsolve.o)
target_link_libraries(mfsolve_static INTERFACE ${mfs_static_needs})
set_target_properties(mfsolve_static PROPERTIES OUTPUT_NAME mfsolve LINKER_LANGUAGE C)

foreach(library mfsolve mfsolve_static)
    add_library(mfsolve::${library} ALIAS ${library})
    target_include_directories(${library} INTERFACE
        $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
        $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
endforeach()

# Hopper's warpgroup products need its special target, which the driver prefers to the plain one.
if(CMAKE_CUDA_COMPILER_VERSION VERSION_GREATER_EQUAL 12
   AND CMAKE_CUDA_ARCHITECTURES MATCHES "(^|;)90(-real)?(;|$)")
    set_property(SOURCE ${PROJECT_BINARY_DIR}/forms/cuda/contribute.cu.single.cu
                        ${PROJECT_BINARY_DIR}/forms/cuda/eliminate.cu.single.cu
                 PROPERTY COMPILE_OPTIONS -gencode=arch=compute_90a,code=sm_90a)
endif()
