# Written by ru sdk, which will not replace it once it is edited.
#
# For a project that was written for sco's own SDK, and so calls include() on this file.
# It gets the abikit package, with that SDK's rules: C11 and C++20 without the compiler's
# extensions, and warnings as errors.

include("${CMAKE_CURRENT_LIST_DIR}/../lib/cmake/abikit/abikit-config.cmake")
if(NOT SCO_SDK_INCLUDE_DIR)
  get_filename_component(SCO_SDK_INCLUDE_DIR "${CMAKE_CURRENT_LIST_DIR}/../include" ABSOLUTE)
endif()
set(_SCO_PLUGIN_CMAKE ON)
