# Programs that call AMD's libraries, which only a root with its own compiler has.
# link_library_programs(RELEASE ROOT COMPILER...) links each NAME.hip here with libNAME.so.
function(link_library_programs release root)
  file(GLOB sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/libraries/*.hip)
  foreach(source ${sources})
    get_filename_component(library ${source} NAME_WE)
    add_custom_command(OUTPUT ${library}.o DEPENDS ${source} ${headers}
      COMMAND ${ARGN} -I${CMAKE_CURRENT_SOURCE_DIR} -fPIC -c ${source} -o ${library}.o)
    add_executable(uses_${library} ${library}.o)
    target_link_libraries(uses_${library} PRIVATE ${root}/${ROOT_LIBRARIES}/lib${library}.so
                          ${root}/${ROOT_LIBRARIES}/libamdhip64.so stdc++ m)
    place_program(uses_${library} ${library} ${release} ${root})
  endforeach()
endfunction()
