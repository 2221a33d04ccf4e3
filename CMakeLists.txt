cmake_minimum_required(VERSION 3.22)
project(tiepoint VERSION 0.1.0 LANGUAGES C CXX)

option(TIEPOINT_CUDA "Build the CUDA kernels when nvcc is found" ON)
option(TIEPOINT_CLI "Build the command" ON)
option(TIEPOINT_TESTS "Build the tests" OFF)
option(TIEPOINT_PYTHON "Build the Python package" OFF)

list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/cmake")
include(Toolchain)
include(Subjects)

add_subdirectory(src)
if(TIEPOINT_CLI)
  add_subdirectory(cli)
endif()
if(TIEPOINT_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
# A checkout with tests builds it too, once tools/setup has made its environment.
if(TIEPOINT_PYTHON OR (TIEPOINT_TESTS AND EXISTS "${PROJECT_SOURCE_DIR}/.venv/installed.txt"))
  add_subdirectory(python)
endif()
