# The tests that compare a device with the processor have "on the device" in their names.
file(GLOB_RECURSE sources RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR}/*_test.cpp)
foreach(source IN LISTS sources)
  file(STRINGS ${source} found REGEX "on the device" LIMIT_COUNT 1)
  if(found)
    string(REGEX MATCH "^[^/]+" folder ${source})
    list(APPEND parity test-${folder})
  endif()
endforeach()
list(REMOVE_DUPLICATES parity)

list(TRANSFORM parity REPLACE "(.+)" "$<TARGET_FILE:\\1>" OUTPUT_VARIABLE programs)
add_custom_target(gpu-bundle VERBATIM COMMAND bash ${PROJECT_SOURCE_DIR}/tools/packaging/gpu-bundle
  ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR} ${programs} $<TARGET_FILE:wireloom-bench>)
add_dependencies(gpu-bundle tools)

if(WIRELOOM_SANITIZE OR WIRELOOM_FUZZ)
  return()
endif()

# They run once more with the kernels and their host code under the sanitizers. Only those files are
# compiled again; linked first, they take the place of the archive's.
file(GLOB_RECURSE sources ${PROJECT_SOURCE_DIR}/lib/wireloom/*.cpp)
foreach(source IN LISTS sources)
  file(STRINGS ${source} found REGEX "wireloom/device/(launch|emulated_device)\\.h" LIMIT_COUNT 1)
  if(found)
    list(APPEND launchers ${source})
  endif()
endforeach()
set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
add_library(sanitized-kernels OBJECT ${launchers})
target_link_libraries(sanitized-kernels PRIVATE wireloom::wireloom)
set_target_properties(sanitized-kernels PROPERTIES EXPORT_COMPILE_COMMANDS OFF)  # Linted once.
target_compile_options(sanitized-kernels PRIVATE ${sanitizers} -O1 -g1 -Wno-maybe-uninitialized)
foreach(plain IN LISTS parity)
  add_executable(${plain}-sanitized $<TARGET_OBJECTS:sanitized-kernels> $<TARGET_OBJECTS:${plain}>)
  target_link_libraries(${plain}-sanitized PRIVATE $<TARGET_PROPERTY:${plain},LINK_LIBRARIES>)
  target_link_options(${plain}-sanitized PRIVATE ${sanitizers})
  add_dependencies(${plain}-sanitized ${plain})
  add_test(NAME "${plain}: the emulated grid under the sanitizers"
    COMMAND ${plain}-sanitized "--test-case=*on the device*")
  set_tests_properties("${plain}: the emulated grid under the sanitizers" PROPERTIES
    SKIP_RETURN_CODE 77 ENVIRONMENT OMP_WAIT_POLICY=passive TIMEOUT 600 COST 30)
endforeach()
