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

# Without SURF, its public calls stay and say that it is absent.
if(TIEPOINT_SURF)
  list(FILTER TIEPOINT_SOURCES EXCLUDE REGEX "/src/surf/absent\\.cc$")
else()
  list(FILTER TIEPOINT_SOURCES EXCLUDE REGEX "/src/surf/[^/]*$")
  list(FILTER TIEPOINT_TEST_SOURCES EXCLUDE REGEX "/src/surf/[^/]*$")
  list(APPEND TIEPOINT_SOURCES
    "${PROJECT_SOURCE_DIR}/src/surf/absent.cc" "${PROJECT_SOURCE_DIR}/src/surf/surf.cc")
endif()
