cmake_minimum_required(VERSION 3.20)
project(fireteam_examples C)

add_subdirectory(.. fireteam)
set(CMAKE_C_STANDARD 99)
add_compile_options(-Wall -Wextra -Wpadded -pedantic -Werror)

add_executable(range range.c)
target_link_libraries(range fireteam::static)

foreach(name tour outpost crowd)
    add_executable(${name} ${name}.c)
    target_link_libraries(${name} fireteam::shared)
endforeach()
set_target_properties(crowd PROPERTIES C_STANDARD 11)

# Each release's programs, as they would be built again today, and as they were built then.
file(GLOB programs ../tests/released/*/*.c)
foreach(program ${programs})
    cmake_path(GET program PARENT_PATH folder)
    cmake_path(GET folder FILENAME release)
    cmake_path(GET program STEM name)
    foreach(header new old)
        add_executable(released-${release}-${name}-${header} ${program})
        target_link_libraries(released-${release}-${name}-${header} fireteam::shared)
    endforeach()
    target_include_directories(released-${release}-${name}-old BEFORE PRIVATE ${folder})
endforeach()
