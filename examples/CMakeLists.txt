# Each example is a program, and a test that it runs.
file(GLOB examples CONFIGURE_DEPENDS *.cc)
foreach(source IN LISTS examples)
  cmake_path(GET source STEM name)
  add_executable(${name}_example "${source}")
  target_link_libraries(${name}_example PRIVATE tiepoint::tiepoint)
  add_test(NAME ${name}_example COMMAND ${name}_example)
endforeach()
