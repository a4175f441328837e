cmake_minimum_required(VERSION 3.20)
project(fireteam_examples C)

add_subdirectory(.. fireteam)
set(CMAKE_C_STANDARD 99)
add_compile_options(-Wall -Wextra -Wpadded -pedantic -Werror)

add_executable(range range.c)
target_link_libraries(range fireteam::static)

add_executable(tour tour.c)
target_link_libraries(tour fireteam::shared)
