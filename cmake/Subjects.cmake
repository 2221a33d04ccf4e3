# A subject is a folder of src/. Its *_test.cc files make the program <subject>_test, and its other
# sources belong to the library.

file(GLOB TIEPOINT_SOURCES CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/src/*/*.cc")
set(TIEPOINT_TEST_SOURCES ${TIEPOINT_SOURCES})
list(FILTER TIEPOINT_SOURCES EXCLUDE REGEX "_test\\.cc$")
list(FILTER TIEPOINT_TEST_SOURCES INCLUDE REGEX "_test\\.cc$")
if(TIEPOINT_WITH_CUDA)
  file(GLOB cuda_sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/src/*/*.cu")
  list(APPEND TIEPOINT_SOURCES ${cuda_sources})
endif()
