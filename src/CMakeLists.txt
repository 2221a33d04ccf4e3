find_package(PkgConfig REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(TBB REQUIRED)
pkg_check_modules(hwy REQUIRED IMPORTED_TARGET libhwy)
pkg_check_modules(formats REQUIRED IMPORTED_TARGET
  cairo hdf5>=1.10.7 libjpeg libpng libtiff-4>=4.5 pugixml)
find_library(MINIZIP minizip REQUIRED)

add_library(tiepoint STATIC ${TIEPOINT_SOURCES})
add_library(tiepoint::tiepoint ALIAS tiepoint)
target_include_directories(tiepoint
  PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>"
  PRIVATE "${PROJECT_SOURCE_DIR}/src")
target_compile_features(tiepoint PUBLIC cxx_std_20)
target_link_libraries(tiepoint PRIVATE Eigen3::Eigen fmt::fmt PkgConfig::hwy TBB::tbb)
target_link_libraries(tiepoint PRIVATE PkgConfig::formats "${MINIZIP}" nlohmann_json::nlohmann_json)
if(TIEPOINT_WITH_CUDA)
  target_compile_definitions(tiepoint PUBLIC "$<BUILD_INTERFACE:TIEPOINT_WITH_CUDA>")
  target_link_libraries(tiepoint PRIVATE CUDA::cudart_static)
endif()
set_source_files_properties(core/device.cc PROPERTIES
  COMPILE_DEFINITIONS TIEPOINT_VERSION="${PROJECT_VERSION}")
# Nothing there is hot, and the JSON library takes long to optimise.
set_source_files_properties(table/metadata.cc PROPERTIES COMPILE_OPTIONS -O1)
