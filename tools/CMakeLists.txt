file(GLOB mains CONFIGURE_DEPENDS *.cpp)
add_custom_target(tools)
foreach(main IN LISTS mains)
  cmake_path(GET main STEM tool)
  add_executable(${tool} ${main})
  target_link_libraries(${tool} PRIVATE wireloom::wireloom)
  set_target_properties(${tool} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  add_dependencies(tools ${tool})
endforeach()

# Two tools answer to the names of the programs they replace. The links have a folder of their
# own, so that putting bin/ on the PATH hides none of those.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/compat)
foreach(name hmetis shmetis khmetis gpmetis)
  file(CREATE_LINK ../bin/partition-graph ${PROJECT_BINARY_DIR}/compat/${name} SYMBOLIC)
endforeach()
file(CREATE_LINK ../bin/plc-serve ${PROJECT_BINARY_DIR}/compat/plc_wrapper_main SYMBOLIC)
