# snn-serve's own library, and the messages of its Python client. No other tool loads gRPC.

# Both dialects are the package snn. Copies under other names can share one program.
set(package ${PROJECT_BINARY_DIR}/python/wireloom_dtb)
file(MAKE_DIRECTORY ${package})
foreach(dialect a b)
  set(name dialect_${dialect})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${dialect}/snn.proto)
  file(READ ${dialect}/snn.proto schema)
  string(REPLACE "package snn;" "package wireloom.snn.${name};" schema "${schema}")
  file(CONFIGURE OUTPUT ${name}.proto CONTENT "@schema@" @ONLY)
  add_custom_command(OUTPUT ${name}.pb.cc ${name}.pb.h ${package}/${name}_pb2.py
    COMMAND protobuf::protoc --cpp_out=lite:. --python_out=${package} ${name}.proto
    DEPENDS ${CMAKE_CURRENT_BINARY_DIR}/${name}.proto)
  list(APPEND generated ${name}.pb.cc ${package}/${name}_pb2.py)
  set_source_files_properties(${name}.pb.cc PROPERTIES COMPILE_OPTIONS "-w;-O1")
  install(FILES ${dialect}/snn.proto DESTINATION share/wireloom/dtb/${dialect})
endforeach()
add_custom_target(generated-dtb-sources DEPENDS ${generated})
add_dependencies(generated-sources generated-dtb-sources)

file(GLOB sources CONFIGURE_DEPENDS ../wireloom/snn/server/*.cpp)
add_library(wireloom-server STATIC ${sources} ${generated})
compile_by_folder(wireloom-server)
add_dependencies(wireloom-server generated-dtb-sources)
target_include_directories(wireloom-server SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
if(gRPC_FOUND)
  # gRPC loads all of Protobuf. Named first, it leaves the lite library unused, and so unloaded.
  target_link_libraries(wireloom-server PRIVATE protobuf::libprotobuf gRPC::grpc++)
endif()
target_link_libraries(wireloom-server PUBLIC wireloom::wireloom
  PRIVATE Eigen3::Eigen protobuf::libprotobuf-lite)
