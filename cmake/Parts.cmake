include_directories("${PROJECT_SOURCE_DIR}")

# A fused multiply-add would change the last bit of a vector on some processors.
add_compile_options(-ffp-contract=off -Wall -Wextra -Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # GCC 12 raises these falsely inside std::variant and std::string.
  add_compile_options(-Wno-maybe-uninitialized -Wno-stringop-overflow -Wno-restrict
                      -Wno-stringop-overread -Wno-array-bounds)
endif()
if(TENSORPROOF_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
  # These guard every use of a pointer, at a fifth of the build's time. ASan sees a null one read.
  add_compile_options(-fno-sanitize=null,alignment,vptr)
  add_link_options(-fsanitize=address,undefined)
endif()
if(TENSORPROOF_FUZZ)
  # The mutator knows JSON, so it needs no trace of comparisons, which would slow the other tests.
  add_compile_options($<$<NOT:$<BOOL:$<TARGET_PROPERTY:IS_TEST>>>:-fsanitize-coverage=inline-8bit-counters,pc-table>)
endif()
if(TENSORPROOF_COVERAGE)
  # Without the list, every inlined function of the standard library would count its branches too.
  file(CONFIGURE OUTPUT counted.txt CONTENT "src:*/reference/*\n")
  add_compile_options(-fprofile-instr-generate -fcoverage-mapping
                      "-fprofile-list=${PROJECT_BINARY_DIR}/counted.txt")
  add_link_options(-fprofile-instr-generate)
endif()

# One precompiled header serves every part.
file(CONFIGURE OUTPUT headers.cpp CONTENT "")
add_library(tensorproof_headers OBJECT "${PROJECT_BINARY_DIR}/headers.cpp")
target_precompile_headers(tensorproof_headers PRIVATE <chrono> <filesystem> <fstream> <mutex> <thread>
                          <unordered_map> <reference/core/case.hpp>)

# tensorproof_sources(TARGET FILE...)
# With CMAKE_UNITY_BUILD, each folder is one translation unit: its files instantiate much the same
# templates, which is where the build's time goes.
function(tensorproof_sources target)
  target_sources(${target} PRIVATE ${ARGN})
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  foreach(source IN LISTS ARGN)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(RELATIVE_PATH folder BASE_DIRECTORY "${PROJECT_SOURCE_DIR}")
    string(MAKE_C_IDENTIFIER "${folder}" group)
    set_source_files_properties("${source}" PROPERTIES UNITY_GROUP "${group}")
  endforeach()
endfunction()

# tensorproof_part(NAME FOLDERS folder... [USES target...] [PRIVATELY target...])
# A library of every .cpp in the folders, so that a new file needs no line here.
function(tensorproof_part name)
  cmake_parse_arguments(PARSE_ARGV 1 part "" "" "FOLDERS;USES;PRIVATELY")
  list(TRANSFORM part_FOLDERS APPEND "/*.cpp")
  file(GLOB sources CONFIGURE_DEPENDS ${part_FOLDERS})
  add_library(${name} STATIC)
  tensorproof_sources(${name} ${sources})
  target_link_libraries(${name} PUBLIC ${part_USES} PRIVATE ${part_PRIVATELY})
  target_precompile_headers(${name} REUSE_FROM tensorproof_headers)
endfunction()

# tensorproof_embed(TARGET FUNCTION FOLDER GLOB...)
# Compiles files into TARGET. FUNCTION() maps each one's path under FOLDER to its text.
function(tensorproof_embed target function folder)
  list(TRANSFORM ARGN PREPEND "${folder}/")
  file(GLOB files CONFIGURE_DEPENDS ${ARGN})
  set(source "${CMAKE_CURRENT_BINARY_DIR}/${function}.cpp")
  set(script "${PROJECT_SOURCE_DIR}/cmake/Embed.cmake")
  add_custom_command(
    OUTPUT "${source}"
    COMMAND "${CMAKE_COMMAND}" "-DFUNCTION=${function}" "-DFOLDER=${folder}" "-DFILES=${files}"
            "-DOUTPUT=${source}" -P "${script}"
    DEPENDS ${files} "${script}"
    VERBATIM)
  target_sources(${target} PRIVATE "${source}")
endfunction()
