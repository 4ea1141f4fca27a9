if(NOT TARGET readyup_plugin_api)
  add_library(readyup_plugin_api INTERFACE IMPORTED)
  target_link_libraries(readyup_plugin_api INTERFACE abikit::headers)
endif()

# readyup_add_plugin(NAME SOURCE...)
#
# Makes NAME.so, or NAME.dll for Windows, through the target readyup_plugin_NAME. The
# macro READYUP_SEMVER is the variable of that name, or else the project's version.
function(readyup_add_plugin name)
  set(target "readyup_plugin_${name}")
  _abikit_add_library(readyup ${target} "${name}${CMAKE_SHARED_MODULE_SUFFIX}" 17 ${ARGN})
  set(versions ${READYUP_SEMVER} ${PROJECT_VERSION} 0.0.0)
  list(GET versions 0 version)
  target_compile_definitions(${target} PRIVATE "READYUP_SEMVER=\"${version}\"")
endfunction()
