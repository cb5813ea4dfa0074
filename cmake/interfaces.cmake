# The libraries on top of mfsolve.h. Those that need another package are built only on request.

option(MFS_FORTRAN "Build the Fortran module" OFF)
option(MFS_PETSC "Build the plug-in for the PETSc that pkg-config finds" OFF)

mfs_glob(pardiso_sources src/bindings/pardiso/*.c)
add_library(mfsolve_pardiso SHARED ${pardiso_sources})
add_library(mfsolve::pardiso ALIAS mfsolve_pardiso)
target_link_libraries(mfsolve_pardiso PUBLIC mfsolve PRIVATE mfsolve_settings m)
target_link_options(mfsolve_pardiso PRIVATE
                    LINKER:--version-script=${PROJECT_SOURCE_DIR}/src/bindings/pardiso/exports.map)
set_target_properties(mfsolve_pardiso PROPERTIES EXPORT_NAME pardiso INSTALL_RPATH $ORIGIN
                      VERSION ${PROJECT_VERSION} SOVERSION ${mfs_soversion})

if(MFS_FORTRAN)
    enable_language(Fortran)
    mfs_glob(fortran_sources src/bindings/fortran/*90)
    add_library(mfsolve_fortran STATIC ${fortran_sources})
    add_library(mfsolve::fortran ALIAS mfsolve_fortran)
    target_link_libraries(mfsolve_fortran PUBLIC mfsolve)
    target_include_directories(mfsolve_fortran INTERFACE
        $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/modules>
        $<INSTALL_INTERFACE:${CMAKE_INSTALL_LIBDIR}/fortran/mfsolve>)
    # A project that fetches this one may have 64-bit default integers in its flags.
    target_compile_options(mfsolve_fortran PRIVATE
        $<$<Fortran_COMPILER_ID:GNU>:-fno-default-integer-8>
        "$<$<Fortran_COMPILER_ID:GNU>:-std=f2018;-Wall;-Wextra;$<$<BOOL:${MFS_WERROR}>:-Werror>>")
    set_target_properties(mfsolve_fortran PROPERTIES EXPORT_NAME fortran
                          Fortran_MODULE_DIRECTORY ${PROJECT_BINARY_DIR}/modules)
endif()

if(MFS_PETSC)
    find_package(PkgConfig REQUIRED)
    pkg_check_modules(PETSC REQUIRED IMPORTED_TARGET PETSc>=3.18)
    find_package(MPI REQUIRED COMPONENTS C)
    mfs_glob(petsc_sources src/bindings/petsc/*.c)
    add_library(mfsolve_petsc MODULE ${petsc_sources})
    target_link_libraries(mfsolve_petsc PRIVATE mfsolve mfsolve_settings PkgConfig::PETSC MPI::MPI_C
                          OpenMP::OpenMP_C)
    set_target_properties(mfsolve_petsc PROPERTIES INSTALL_RPATH $ORIGIN)
endif()
