find_package(doctest 2.4 REQUIRED)
include(${doctest_DIR}/doctest.cmake)

add_library(test-support STATIC support/designs.cpp support/files.cpp support/mpirun.cpp
  support/redis_server.cpp support/shell.cpp)
target_include_directories(test-support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(test-support PUBLIC wireloom::wireloom)
target_compile_definitions(test-support PRIVATE
  WIRELOOM_SOURCE_DIR="${PROJECT_SOURCE_DIR}" WIRELOOM_BUILD_DIR="${PROJECT_BINARY_DIR}")
set_source_files_properties(support/mpirun.cpp PROPERTIES COMPILE_DEFINITIONS
  WIRELOOM_MPIEXEC="$<$<BOOL:${MPI_CXX_FOUND}>:${MPIEXEC_EXECUTABLE}>")

add_library(test-main STATIC support/main.cpp)
target_link_libraries(test-main PUBLIC doctest::doctest test-support)
target_compile_definitions(test-main PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
# The library does the work in a test, so optimising the test itself only slows the build.
target_compile_options(test-main PUBLIC $<$<COMPILE_LANGUAGE:CXX>:-O1>)

# One program for each module: test-base, test-cli, ...
file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.cpp)
foreach(source IN LISTS sources)
  string(REGEX MATCH "^[^/]+" folder ${source})
  if(NOT TARGET test-${folder})
    add_executable(test-${folder})
    list(APPEND programs test-${folder})
    target_link_libraries(test-${folder} PRIVATE test-main)
    doctest_discover_tests(test-${folder} TEST_PREFIX "${folder}: " PROPERTIES
      SKIP_RETURN_CODE 77 ENVIRONMENT OMP_WAIT_POLICY=passive TIMEOUT 600)
  endif()
  target_sources(test-${folder} PRIVATE ${source})
endforeach()
add_library(kill-in-write MODULE cli/kill_in_write.cpp)
set_target_properties(kill-in-write PROPERTIES COMPILE_OPTIONS "" LINK_OPTIONS "")  # No sanitizers.
add_dependencies(test-cli tools kill-in-write)
add_dependencies(test-results tools)
if(TARGET manual)
  add_dependencies(test-cli manual)
endif()
# For the test that links the installed archive into a program of its own.
get_directory_property(link_options LINK_OPTIONS)
get_directory_property(definitions COMPILE_DEFINITIONS)
list(TRANSFORM definitions PREPEND -D)
string(JOIN " " flags ${link_options} ${definitions})
file(CONFIGURE OUTPUT same-toolchain.cmake CONTENT [[
set(CMAKE_CXX_COMPILER "@CMAKE_CXX_COMPILER@" CACHE FILEPATH "")
set(CMAKE_CXX_FLAGS "@flags@" CACHE STRING "")
]] @ONLY)
if(CUDA_FOUND)
  target_sources(test-device PRIVATE device/kernels.cu)
endif()
target_link_libraries(test-cost PRIVATE hwy::hwy)
target_link_libraries(test-rl PRIVATE hwy::hwy)
target_link_libraries(test-nn PRIVATE hwy::hwy)
add_dependencies(test-rl netlist-gen place-macros place-stdcells plc-cost plc-view rl-collect rl-eval
  rl-learn snn-run)
add_executable(comm-probe comm/probe.cpp)
target_link_libraries(comm-probe PRIVATE wireloom::wireloom)
add_dependencies(test-comm comm-probe place-macros)
add_dependencies(test-plcserver plc-serve plc-cost)
target_sources(test-view PRIVATE view/browser.cpp)
target_sources(test-flow PRIVATE flow/random_chip.cpp)
add_dependencies(test-view chip-check chip-route plc-view plc-cost)

# The UPMEM host and DPU sources, unchanged, against a stand-in for the SDK. This copy of
# hardware.cpp takes the place of the library's.
enable_language(C)
set(upmem ${PROJECT_SOURCE_DIR}/lib/wireloom/tabular/upmem)
add_library(upmem-stand-in OBJECT tabular/upmem_sdk/stand_in.cpp ${upmem}/hardware.cpp
  ${upmem}/program.c)
target_include_directories(upmem-stand-in PRIVATE tabular/upmem_sdk)
target_compile_definitions(upmem-stand-in PRIVATE WIRELOOM_DPU_PROGRAM="stand-in")
target_link_libraries(upmem-stand-in PRIVATE wireloom::wireloom)
set(dpu_checks -ffreestanding -Dmain=dpu_main -Wall -Wextra -Wdouble-promotion -Werror
  $<$<C_COMPILER_ID:GNU>:-Wstack-usage=384>)
target_compile_options(upmem-stand-in PRIVATE
  "$<$<COMPILE_LANGUAGE:C>:${WIRELOOM_DPU_OPTIONS};${dpu_checks}>")
target_link_libraries(test-tabular PRIVATE upmem-stand-in hwy::hwy)
add_dependencies(test-tabular pim-collect pim-qlearn pim-eval)

add_dependencies(test-route chip-route)
add_dependencies(test-timing chip-time)
target_link_libraries(test-snn PRIVATE Eigen3::Eigen)
add_dependencies(test-snn partition-graph snn-assimilate snn-report snn-run snn-serve)

file(GLOB sources CONFIGURE_DEPENDS bench/*.cpp)
add_executable(wireloom-bench EXCLUDE_FROM_ALL ${sources} view/browser.cpp)
target_link_libraries(wireloom-bench PRIVATE test-support)
add_dependencies(wireloom-bench tools)
if(TARGET python-package)
  add_dependencies(test-python python-package tools)
  add_dependencies(wireloom-bench python-package)
endif()

# The readers' tests once more, as one program that needs no tool, for a build with the sanitizers.
file(GLOB sources CONFIGURE_DEPENDS base/*_test.cpp formats/*_test.cpp */files_test.cpp
  rl/records_test.cpp snn/network/network_test.cpp)
list(REMOVE_DUPLICATES sources)
if(WIRELOOM_SANITIZE OR WIRELOOM_FUZZ)
  add_executable(test-readers EXCLUDE_FROM_ALL ${sources})
  target_compile_options(test-readers PRIVATE -O0)
  target_link_libraries(test-readers PRIVATE test-main)
endif()

foreach(target IN LISTS programs ITEMS test-support)
  compile_by_folder(${target})
endforeach()

include(device/parity.cmake)

# Without libFuzzer the targets still compile, which keeps them under the linter.
add_custom_target(fuzzers)
file(GLOB sources CONFIGURE_DEPENDS fuzz/*.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  if(WIRELOOM_FUZZ)
    add_executable(fuzz-${name} EXCLUDE_FROM_ALL ${source})
    target_link_options(fuzz-${name} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(fuzz-${name} OBJECT EXCLUDE_FROM_ALL ${source})
  endif()
  target_link_libraries(fuzz-${name} PRIVATE test-support)
  add_dependencies(fuzzers fuzz-${name})
endforeach()
target_link_libraries(fuzz-dtb_calls PRIVATE wireloom-server)
