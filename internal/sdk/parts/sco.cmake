function(_sco_check id manifest)
  string(LENGTH "${id}" length)
  if(NOT id MATCHES "^[a-z0-9_]+$" OR length GREATER 31 OR id MATCHES "^(sco|host|menu|game)$")
    message(FATAL_ERROR "'${id}' cannot be a plugin's id: use 1 to 31 of a-z, 0-9 and _, but not sco, host, menu or game")
  elseif(NOT EXISTS "${manifest}")
    message(FATAL_ERROR "The plugin ${id} needs ${manifest}")
  endif()
endfunction()

# sco_add_plugin(ID [SOURCES] SOURCE... [INI FILE])
#
# Makes the folder ID through the target ID. It holds the manifest, by default the plugin.ini
# beside the caller, and the library under the name that its "entry" gives. Installing
# copies both to data/plugins/ID.
function(sco_add_plugin id)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" INI SOURCES)
  if(NOT DEFINED arg_INI)
    set(arg_INI plugin.ini)
  endif()
  get_filename_component(manifest "${arg_INI}" ABSOLUTE)
  _sco_check("${id}" "${manifest}")
  if(CMAKE_SIZEOF_VOID_P LESS 8)
    message(FATAL_ERROR "sco loads only 64-bit plugins, and this compiler makes 32-bit ones")
  endif()
  file(READ "${manifest}" text)
  if(NOT text MATCHES "(^|\n)[^\n#;A-Za-z0-9_]*[Ee][Nn][Tt][Rr][Yy][ \t]*=[ \t]*([^\r\n]+)")
    message(FATAL_ERROR "${manifest} has no entry, such as: entry = ${id}.dll")
  endif()
  string(REGEX REPLACE "[ \t]+([#;].*)?$" "" entry "${CMAKE_MATCH_2}")

  _abikit_add_library(sco "${id}" "${id}/${entry}" 20 ${arg_UNPARSED_ARGUMENTS} ${arg_SOURCES})
  configure_file("${manifest}" "${plugin_folder}/plugin.ini" COPYONLY)
  install(TARGETS ${target} LIBRARY DESTINATION "data/plugins/${id}")
  install(FILES "${manifest}" DESTINATION "data/plugins/${id}" RENAME plugin.ini)

  if(_SCO_PLUGIN_CMAKE)
    target_include_directories(${target} PRIVATE "${SCO_SDK_INCLUDE_DIR}")
    set_target_properties(${target} PROPERTIES C_STANDARD 11 C_EXTENSIONS OFF CXX_STANDARD 20 CXX_EXTENSIONS OFF
      MSVC_RUNTIME_LIBRARY "MultiThreaded$<$<CONFIG:Debug>:Debug>")
    if(MSVC)
      target_compile_options(${target} PRIVATE /WX)
    else()
      target_compile_options(${target} PRIVATE -Wpedantic -Werror)
    endif()
  endif()
endfunction()

# sco_add_pack(ID [DIR FOLDER])
#
# Installs a data pack or a Lua plugin, by default the caller's folder, to data/plugins/ID.
function(sco_add_pack id)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" DIR "")
  get_filename_component(folder "${arg_DIR}" ABSOLUTE)
  _sco_check("${id}" "${folder}/plugin.ini")
  string(REGEX REPLACE "[][.*+?^$()|\\]" "\\\\\\0" build_tree "${CMAKE_BINARY_DIR}")
  install(DIRECTORY "${folder}/" DESTINATION "data/plugins/${id}" REGEX "^${build_tree}$" EXCLUDE
    PATTERN CMakeLists.txt EXCLUDE PATTERN build EXCLUDE PATTERN out EXCLUDE)
endfunction()
