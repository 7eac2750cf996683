file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(rtl_collector STATIC ${sources})
target_include_directories(rtl_collector PUBLIC ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(rtl_collector PUBLIC rtl_analyzer)
