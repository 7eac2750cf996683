cmake_minimum_required(VERSION 3.18)
project(rtl VERSION 0.1.0 LANGUAGES C)

option(RTL_TESTS "Build the tests and the simulated GPU" OFF)
option(RTL_WERROR "Treat compiler warnings as errors" OFF)
set(RTL_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined or thread")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# The build tree has the shape of an installed one, so each part finds the others the same way.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

# As DT_RPATH, which bundled libraries inherit for theirs. It finds nothing unless there is a bundle.
set(CMAKE_INSTALL_RPATH $ORIGIN/../lib/rtl $ORIGIN/bundled)
add_link_options(LINKER:--disable-new-dtags)

add_compile_definitions(_GNU_SOURCE RTL_VERSION="${PROJECT_VERSION}")
add_compile_options(-Wall -Wextra -Wshadow -Wformat=2 $<$<BOOL:${RTL_WERROR}>:-Werror>)
if(RTL_SANITIZE)
  add_compile_options(-fsanitize=${RTL_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${RTL_SANITIZE})
endif()

include(CheckIPOSupported)
check_ipo_supported(RESULT whole_program LANGUAGES C)
find_package(Threads REQUIRED)
find_path(HSA_INCLUDE_DIR hsa/hsa.h HINTS ENV ROCM_PATH PATHS /opt/rocm PATH_SUFFIXES include)

# Compiles a text file into a target, as `const char SYMBOL[]`.
function(embed_text target file symbol)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(READ ${file} bytes HEX)
  string(REGEX REPLACE "(..)" "'\\\\x\\1'," bytes "${bytes}")
  file(CONFIGURE OUTPUT generated/${symbol}.c CONTENT "const char @symbol@[] = {@bytes@0};\n" @ONLY)
  target_sources(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated/${symbol}.c)
endfunction()

add_subdirectory(analyzer)
add_subdirectory(collector)
add_subdirectory(cli)
if(HSA_INCLUDE_DIR)
  add_subdirectory(tracer)
else()
  message(STATUS "No HSA headers (libhsa-runtime-dev or /opt/rocm): building without librtl.so")
endif()
add_subdirectory(packaging)
if(RTL_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
