cmake_minimum_required(VERSION 3.22)
# pyproject.toml reads the version from here.
project(tensorproof VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "A conformance suite for tensor backends")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
# An installed program still finds libraries that are not the system's.
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

option(TENSORPROOF_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(TENSORPROOF_FUZZ "Count edges for libFuzzer, and with the tests build its targets (Clang only)" OFF)
option(TENSORPROOF_COVERAGE "Count the branches taken in reference/ (Clang only)" OFF)
option(TENSORPROOF_TESTS "Build the Catch2 tests" OFF)

include(GNUInstallDirs)
include(cmake/Dependencies.cmake)
include(cmake/Parts.cmake)

add_subdirectory(reference)
add_subdirectory(schemas)
add_subdirectory(generator)
add_subdirectory(runners)
add_subdirectory(cli)
include(cmake/Install.cmake)
if(TENSORPROOF_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
