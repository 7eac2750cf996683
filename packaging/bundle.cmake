# Copies the libraries of `binaries`, and those `opened` at run time, but for glibc's, into
# lib/rtl, each with its licence.
set(root "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}")
file(GET_RUNTIME_DEPENDENCIES EXECUTABLES ${binaries} LIBRARIES ${opened}
  RESOLVED_DEPENDENCIES_VAR libraries PRE_EXCLUDE_REGEXES "^(ld-linux|lib(c|m|dl|rt|pthread)\\.so)")
file(MAKE_DIRECTORY "${root}/lib/rtl" "${root}/share/doc/rtl/licences")

function(copy_licence package)
  set(licence /usr/share/doc/${package}/copyright)
  if(NOT EXISTS ${licence})
    message(FATAL_ERROR "There is no licence for '${package}'; bundle on Debian or Ubuntu")
  endif()
  configure_file(${licence} "${root}/share/doc/rtl/licences/${package}" COPYONLY)
  # Debian's files only point to the common texts.
  file(READ ${licence} text)
  string(REGEX MATCHALL "/usr/share/common-licenses/[A-Za-z0-9.-]*[A-Za-z0-9]" common "${text}")
  foreach(path ${common})
    if(EXISTS ${path})
      configure_file(${path} "${root}/share/doc/rtl/licences/" COPYONLY)
    endif()
  endforeach()
endfunction()

foreach(library ${libraries} ${opened})
  get_filename_component(name ${library} NAME)
  get_filename_component(file ${library} REALPATH)
  configure_file(${file} "${root}/lib/rtl/${name}" COPYONLY)
  get_filename_component(real_name ${file} NAME)
  execute_process(COMMAND dpkg-query --search "*/${real_name}" OUTPUT_VARIABLE owner)
  string(REGEX REPLACE ":.*" "" package "${owner}")
  copy_licence("${package}")
endforeach()

# These are linked in.
copy_licence(libiberty-dev)
copy_licence(libpcre2-dev)
copy_licence(libexpat1-dev)
