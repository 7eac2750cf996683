find_library(DW_LIBRARY dw REQUIRED)
find_library(ELF_LIBRARY elf REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(rtl_collector STATIC ${sources})
target_include_directories(rtl_collector PUBLIC ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
# An event's way crosses several files, and is worth compiling as one.
set_target_properties(rtl_collector PROPERTIES INTERPROCEDURAL_OPTIMIZATION ${whole_program})
if(whole_program AND CMAKE_C_COMPILER_ID MATCHES Clang)
  target_link_options(rtl_collector INTERFACE -flto=thin)  # or ld cannot read its bitcode
endif()
target_link_libraries(rtl_collector PUBLIC rtl_analyzer ${DW_LIBRARY} ${ELF_LIBRARY} ${CMAKE_DL_LIBS})
