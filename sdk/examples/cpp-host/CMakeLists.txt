cmake_minimum_required(VERSION 3.18)
project(desk C CXX)

find_program(ABIGEN abigen REQUIRED)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS abi.yaml)
execute_process(COMMAND "${ABIGEN}" --lang c,cpp --spec "${PROJECT_SOURCE_DIR}/abi.yaml" --out "${PROJECT_BINARY_DIR}"
  RESULT_VARIABLE failed)
if(failed)
  message(FATAL_ERROR "abigen failed")
endif()

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_SHARED_MODULE_PREFIX_C "")
set(CMAKE_SHARED_MODULE_PREFIX_CXX "")
include_directories("${PROJECT_BINARY_DIR}/include")
if(MINGW)
  add_link_options(-static)
endif()

add_executable(desk desk.cpp)
target_link_libraries(desk PRIVATE ${CMAKE_DL_LIBS})

add_library(dimmer MODULE plugins/dimmer.c)
add_library(fader MODULE plugins/fader.cpp)
