# Each file here is a cmocka program. Code that they share goes in support/.
file(GLOB programs CONFIGURE_DEPENDS *.c)
file(GLOB shared_sources CONFIGURE_DEPENDS support/*.c)
find_library(CMOCKA_LIBRARY cmocka REQUIRED)

foreach(source ${programs})
  get_filename_component(name ${source} NAME_WE)
  add_executable(unit_${name} ${source} ${shared_sources})
  set_target_properties(unit_${name} PROPERTIES OUTPUT_NAME ${name})
  target_include_directories(unit_${name} PRIVATE .)
  target_link_libraries(unit_${name} PRIVATE rtl_cli ${CMOCKA_LIBRARY} m)
  add_test(NAME ${name} COMMAND unit_${name})
endforeach()
