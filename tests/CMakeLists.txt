file(GLOB_RECURSE sources CONFIGURE_DEPENDS reference/*.cpp schemas/*.cpp generator/*.cpp
     runners/harness/*.cpp)
add_executable(tensorproof_tests)
tensorproof_sources(tensorproof_tests ${sources})
target_link_libraries(tensorproof_tests PRIVATE tensorproof_generator tensorproof_harness
                                                Catch2::Catch2WithMain)
# The time goes into compiling these, not into running them.
target_compile_options(tensorproof_tests PRIVATE -O0)
target_precompile_headers(tensorproof_tests PRIVATE catch.hpp)

file(GLOB sources CONFIGURE_DEPENDS fuzz/*.cpp)
add_executable(tensorproof-fuzz)
tensorproof_sources(tensorproof-fuzz ${sources})
target_link_libraries(tensorproof-fuzz PRIVATE tensorproof_generator tensorproof_report
                                               nlohmann_json::nlohmann_json)
target_link_options(tensorproof-fuzz PRIVATE -fsanitize=fuzzer)
set_target_properties(tensorproof_tests tensorproof-fuzz PROPERTIES IS_TEST ON)
if(NOT TENSORPROOF_FUZZ)
  set_target_properties(tensorproof-fuzz PROPERTIES EXCLUDE_FROM_ALL ON)
endif()

include(Catch)
catch_discover_tests(tensorproof_tests)
