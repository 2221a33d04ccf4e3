find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_executable(tiepoint_cli ${sources})
set_target_properties(tiepoint_cli PROPERTIES OUTPUT_NAME tiepoint)
target_link_libraries(tiepoint_cli PRIVATE tiepoint CLI11::CLI11 fmt::fmt)
# Nothing here is hot, and CLI11 takes long to optimise.
target_compile_options(tiepoint_cli PRIVATE -O1)
install(TARGETS tiepoint_cli)
