# Builds fireteam with cargo, and gives the targets fireteam::static and fireteam::shared. Use it with add_subdirectory().
cmake_minimum_required(VERSION 3.20)
project(fireteam C)

set(FIRETEAM_PROFILE release CACHE STRING "The cargo profile: release or dev")
set(FIRETEAM_TARGET_DIR "${CMAKE_CURRENT_BINARY_DIR}/cargo" CACHE PATH "Where cargo builds")

string(REGEX REPLACE "^dev$" debug folder "${FIRETEAM_PROFILE}")
set(static "${FIRETEAM_TARGET_DIR}/${folder}/${CMAKE_STATIC_LIBRARY_PREFIX}fireteam_c${CMAKE_STATIC_LIBRARY_SUFFIX}")
set(shared "${FIRETEAM_TARGET_DIR}/${folder}/${CMAKE_SHARED_LIBRARY_PREFIX}fireteam_c${CMAKE_SHARED_LIBRARY_SUFFIX}")

add_custom_target(fireteam_cargo
    COMMAND cargo build --package fireteam-c --profile ${FIRETEAM_PROFILE} --target-dir ${FIRETEAM_TARGET_DIR}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    BYPRODUCTS ${static} ${shared}
    USES_TERMINAL VERBATIM)

foreach(kind static shared)
    string(TOUPPER ${kind} type)
    add_library(fireteam::${kind} ${type} IMPORTED GLOBAL)
    add_dependencies(fireteam::${kind} fireteam_cargo)
    set_target_properties(fireteam::${kind} PROPERTIES
        IMPORTED_LOCATION ${${kind}}
        INTERFACE_INCLUDE_DIRECTORIES ${CMAKE_CURRENT_SOURCE_DIR}/include)
endforeach()
set_target_properties(fireteam::shared PROPERTIES IMPORTED_NO_SONAME ON IMPORTED_IMPLIB ${shared}.lib)

find_package(Threads REQUIRED)
target_link_libraries(fireteam::static INTERFACE
    Threads::Threads ${CMAKE_DL_LIBS} "$<$<PLATFORM_ID:Linux>:m;stdc++>" $<$<PLATFORM_ID:Darwin>:c++>
    "$<$<PLATFORM_ID:Windows>:ntdll;userenv;ws2_32>")
