file(GLOB_RECURSE sources CONFIGURE_DEPENDS wireloom/*.cpp)
list(FILTER sources EXCLUDE REGEX "/wireloom/snn/server/")  # See dtb/CMakeLists.txt.
if(WIRELOOM_DEMO)
  list(FILTER sources EXCLUDE REGEX "/lib/wireloom/(flow/loaded|generate|nn|plcserver|rl|snn|tabular)/")
endif()
if(CUDA_FOUND)
  file(GLOB_RECURSE kernels CONFIGURE_DEPENDS wireloom/*.cu)
endif()
file(GLOB_RECURSE schemas CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} wireloom/*.proto)
if(schemas)
  protobuf_generate(OUT_VAR messages PROTOS ${schemas})
  set_source_files_properties(${messages} PROPERTIES COMPILE_OPTIONS -w)
endif()
# Which optional parts this build has. Only the files that care are compiled again when it changes.
set(WIRELOOM_HAVE_CUDA ${CUDA_FOUND})
set(WIRELOOM_HAVE_GRPC ${gRPC_FOUND})
set(WIRELOOM_HAVE_REDIS ${hiredis_FOUND})
file(CONFIGURE OUTPUT include/wireloom/base/features.h CONTENT [[
#pragma once

#cmakedefine01 WIRELOOM_HAVE_CUDA
#cmakedefine01 WIRELOOM_HAVE_GRPC
#cmakedefine01 WIRELOOM_HAVE_REDIS
]])
add_custom_target(generated-sources DEPENDS ${messages})

# The script and style of plc-view's page, as string literals.
file(GLOB assets CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} wireloom/view/page/*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${assets})
foreach(asset IN LISTS assets)
  file(READ ${asset} text)
  file(CONFIGURE OUTPUT ${asset}.inc CONTENT "R\"asset(@text@)asset\"\n" @ONLY)
endforeach()

# The pre-trained policy, likewise.
set(policy wireloom/rl/jobs/shipped_policy)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${policy}.bin)
file(READ ${policy}.bin text HEX)
string(REGEX REPLACE "(..)" "\\\\x\\1" text ${text})
file(CONFIGURE OUTPUT ${policy}.inc CONTENT "\"@text@\"s\n" @ONLY)

# Each header in snn/models/point and snn/models/synapse is a model, in a namespace of its own name.
foreach(kind point synapse)
  file(GLOB models CONFIGURE_DEPENDS wireloom/snn/models/${kind}/*.h)
  set(model_includes)
  set(model_list)
  foreach(model IN LISTS models)
    cmake_path(GET model STEM name)
    string(APPEND model_includes "#include \"wireloom/snn/models/${kind}/${name}.h\"\n")
    string(APPEND model_list " MODEL(${name})")
  endforeach()
  string(TOUPPER ${kind} KIND)
  file(CONFIGURE OUTPUT include/wireloom/snn/models/${kind}_models.h CONTENT [[
#pragma once

@model_includes@
#define WIRELOOM_FOR_EACH_@KIND@_MODEL(MODEL)@model_list@
]] @ONLY)
endforeach()

# This file leaves out some of Highway's targets. Unless the dispatch is inlined, it gets another file's.
if(WIRELOOM_FUZZ OR CMAKE_BUILD_TYPE STREQUAL "Debug")
  set_source_files_properties(wireloom/rl/ct/network.cpp PROPERTIES COMPILE_OPTIONS -O1)
endif()

add_library(wireloom STATIC ${sources} ${kernels} ${messages})
add_library(wireloom::wireloom ALIAS wireloom)
compile_by_folder(wireloom)
if(WIRELOOM_DEMO)  # Elsewhere this would hide missing includes, and defeat ccache.
  target_precompile_headers(wireloom PRIVATE <algorithm> <chrono> <cmath> <filesystem> <fmt/format.h>
    <functional> <map> <memory> <mutex> <numeric> <optional> <set> <span> <unordered_map> <vector>)
endif()
# Python's extension is a shared object. Nobody replaces our functions, so calls may still be inlined.
set_target_properties(wireloom PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_compile_options(wireloom PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-fno-semantic-interposition>)
add_dependencies(wireloom generated-sources)
target_compile_features(wireloom PUBLIC cxx_std_20)
target_include_directories(wireloom PUBLIC
  "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR};${CMAKE_CURRENT_BINARY_DIR}/include>")
target_include_directories(wireloom SYSTEM PRIVATE
  ${CMAKE_CURRENT_BINARY_DIR} ${XXHASH_INCLUDE_DIR})
# Of what is marked BUILD_INTERFACE, the installed headers reach only what the package finds itself.
target_link_libraries(wireloom
  PUBLIC fmt::fmt
  PRIVATE hwy::hwy ICU::uc OpenMP::OpenMP_CXX protobuf::libprotobuf-lite ZLIB::ZLIB
          $<BUILD_INTERFACE:CLI11::CLI11> $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>
          $<BUILD_INTERFACE:Eigen3::Eigen> $<BUILD_INTERFACE:PkgConfig::zip>
          $<BUILD_INTERFACE:PkgConfig::isal> $<BUILD_INTERFACE:PNG::PNG>
          $<BUILD_INTERFACE:PkgConfig::tcl>)
# A tool then loads only the shared libraries that its own objects use.
target_link_options(wireloom INTERFACE LINKER:--as-needed)
set_source_files_properties(wireloom/base/version.cpp PROPERTIES
  COMPILE_DEFINITIONS WIRELOOM_VERSION="${PROJECT_VERSION}")
if(hiredis_FOUND)
  target_link_libraries(wireloom PRIVATE $<BUILD_INTERFACE:$<LINK_ONLY:PkgConfig::hiredis>>)
endif()
if(hdf5_FOUND)
  target_link_libraries(wireloom PRIVATE $<BUILD_INTERFACE:$<LINK_ONLY:PkgConfig::hdf5>>)
  list(TRANSFORM hdf5_INCLUDE_DIRS PREPEND -isystem OUTPUT_VARIABLE hdf5_includes)
  set_source_files_properties(wireloom/base/hdf5.cpp PROPERTIES
    COMPILE_OPTIONS "${hdf5_includes}" COMPILE_DEFINITIONS WIRELOOM_HAVE_HDF5)
endif()
if(MPI_CXX_FOUND)
  # One file alone sees MPI.
  target_link_libraries(wireloom PRIVATE $<BUILD_INTERFACE:$<LINK_ONLY:MPI::MPI_CXX>>)
  list(TRANSFORM MPI_CXX_INCLUDE_DIRS PREPEND -isystem OUTPUT_VARIABLE mpi_includes)
  set_source_files_properties(wireloom/comm/world.cpp PROPERTIES COMPILE_OPTIONS "${mpi_includes}"
    COMPILE_DEFINITIONS "WIRELOOM_HAVE_MPI;${MPI_CXX_COMPILE_DEFINITIONS}")
endif()

add_subdirectory(dtb)
add_subdirectory(python)

# UPMEM's SDK, if it is on the PATH, builds the DPU program.
set(dpu_model v1A)
set(chip_id_file /sys/class/dpu_rank/dpu_rank0/dpu_chip_id)
if(EXISTS ${chip_id_file})
  file(STRINGS ${chip_id_file} chip_id)
  if(chip_id GREATER 8)
    set(dpu_model v1B)
  endif()
endif()
set(WIRELOOM_DPU_MODEL ${dpu_model} CACHE STRING "UPMEM's DPU: v1A or v1B")
set(dpu_options -std=c11 -O2 -ffp-contract=off -DSTACK_SIZE_DEFAULT=512)
if(WIRELOOM_DPU_MODEL STREQUAL "v1B")
  list(APPEND dpu_options -DNR_TASKLETS=16 -DWIRELOOM_DPU_V1B)
  target_compile_definitions(wireloom PUBLIC $<BUILD_INTERFACE:WIRELOOM_DPU_V1B>)
elseif(WIRELOOM_DPU_MODEL STREQUAL "v1A")
  list(APPEND dpu_options -DNR_TASKLETS=24)
else()
  message(FATAL_ERROR "WIRELOOM_DPU_MODEL is v1A or v1B")
endif()
set(WIRELOOM_DPU_OPTIONS ${dpu_options} PARENT_SCOPE)
find_program(DPU_COMPILER dpu-upmem-dpurte-clang)
find_program(DPU_PKG_CONFIG dpu-pkg-config)
if(DPU_COMPILER AND DPU_PKG_CONFIG)
  foreach(part cflags libs)
    execute_process(COMMAND ${DPU_PKG_CONFIG} --${part} dpu OUTPUT_VARIABLE dpu_${part}
      COMMAND_ERROR_IS_FATAL ANY)
    separate_arguments(dpu_${part} UNIX_COMMAND "${dpu_${part}}")
  endforeach()
  list(TRANSFORM dpu_cflags REPLACE "^-I" "-isystem")
  set(upmem ${CMAKE_CURRENT_SOURCE_DIR}/wireloom/tabular/upmem)
  set(dpu_program ${CMAKE_CURRENT_BINARY_DIR}/pim-qlearn.dpu)
  add_custom_command(OUTPUT ${dpu_program}
    COMMAND ${DPU_COMPILER} ${dpu_options} $<$<STREQUAL:${WIRELOOM_DPU_MODEL},v1B>:-mcpu=v1B>
            -I${CMAKE_CURRENT_SOURCE_DIR} ${upmem}/program.c -o ${dpu_program}
    DEPENDS ${upmem}/program.c ${upmem}/kernel.h ${upmem}/protocol.h COMMAND_EXPAND_LISTS)
  add_custom_target(dpu-program DEPENDS ${dpu_program})
  add_dependencies(wireloom dpu-program)
  set_source_files_properties(${upmem}/hardware.cpp PROPERTIES COMPILE_OPTIONS "${dpu_cflags}"
    COMPILE_DEFINITIONS WIRELOOM_DPU_PROGRAM="${dpu_program}")
  target_link_libraries(wireloom PRIVATE ${dpu_libs})
endif()
