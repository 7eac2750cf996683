file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/cli/main\\.c$")
add_library(rtl_cli STATIC ${sources})
target_include_directories(rtl_cli PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
find_library(YAML_LIBRARY yaml REQUIRED)
find_library(NCURSESW_LIBRARY ncursesw REQUIRED)
find_library(TINFO_LIBRARY NAMES tinfow tinfo ncursesw REQUIRED)
find_library(MICROHTTPD_LIBRARY microhttpd REQUIRED)  # http.c opens it
target_link_libraries(rtl_cli PUBLIC rtl_collector ${YAML_LIBRARY} ${NCURSESW_LIBRARY} ${TINFO_LIBRARY}
  ${CMAKE_DL_LIBS})

add_executable(rtl main.c)
target_link_libraries(rtl PRIVATE rtl_cli)
install(TARGETS rtl DESTINATION bin)

# Another name for rtl, as a relative link, so that the tree can be moved.
function(add_alias folder name)
  set(link ${PROJECT_BINARY_DIR}/${folder}/${name})
  file(RELATIVE_PATH target ${PROJECT_BINARY_DIR}/${folder} ${PROJECT_BINARY_DIR}/bin/rtl)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${folder})
  file(CREATE_LINK ${target} ${link} SYMBOLIC)
  install(FILES ${link} DESTINATION ${folder})
endfunction()

add_alias(bin rtl-legacy)
add_alias(libexec/rtl/compat rocprofv3)
foreach(report rocprof pftrace_hip_activity pftrace_hip_api pftrace_memory_copy pytorch
               pytorch_inference jax)
  add_alias(libexec/rtl/compat TraceLens_generate_perf_report_${report})
endforeach()
add_alias(libexec/rtl/compat TraceLens_compare_perf_reports_pytorch)
add_alias(libexec/rtl/compat TraceLens_generate_multi_rank_collective_report_pytorch)
add_alias(libexec/rtl/compat TraceLens_split_inference_trace)
