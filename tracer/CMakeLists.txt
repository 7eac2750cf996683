if(NOT CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  message(STATUS "The tracer is for x86-64: building without librtl.so")
  return()
endif()
enable_language(ASM)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c *.S)
add_library(rtl_tracer SHARED ${sources})
# The launch path crosses several files, and is worth compiling as one.
set_target_properties(rtl_tracer PROPERTIES OUTPUT_NAME rtl INSTALL_RPATH ""
                      INTERPROCEDURAL_OPTIMIZATION ${whole_program})
target_compile_options(rtl_tracer PRIVATE -mprfchw)
target_include_directories(rtl_tracer PRIVATE ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_include_directories(rtl_tracer SYSTEM PRIVATE ${HSA_INCLUDE_DIR})
# Archives, with their symbols hidden, so that the program loads nothing more for us.
find_library(PCRE2_ARCHIVE libpcre2-8.a REQUIRED)
target_link_libraries(rtl_tracer PRIVATE Threads::Threads ${CMAKE_DL_LIBS} ${IBERTY_LIBRARY}
                      ${PCRE2_ARCHIVE})
# nodelete: the runtime closes its tools at each shut-down, while our handlers and state live on.
# now: nothing is left to bind in a signal handler. Bsymbolic: our exports' addresses are our own.
target_link_options(rtl_tracer PRIVATE LINKER:-z,nodelete LINKER:-z,now LINKER:-Bsymbolic-functions
                    LINKER:--as-needed LINKER:--exclude-libs,ALL)

install(TARGETS rtl_tracer DESTINATION lib)
install(FILES ${PROJECT_SOURCE_DIR}/include/rtl/tracer.h DESTINATION include/rtl)
