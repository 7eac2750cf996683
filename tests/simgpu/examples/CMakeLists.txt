# A new file is picked up by its name:
#   *.cl              a code object, NAME.hsaco
#   *_tool.c          a library for HSA_TOOLS_LIB or LD_PRELOAD, libNAME.so
#   hsa_*.c, *.hip    a program, compiled once and linked with each runtime as RELEASE/NAME
file(GLOB code_objects CONFIGURE_DEPENDS *.cl)
file(GLOB tools CONFIGURE_DEPENDS *_tool.c)
file(GLOB hsa_programs CONFIGURE_DEPENDS hsa_*.c)
file(GLOB hip_programs CONFIGURE_DEPENDS *.hip)
file(GLOB headers CONFIGURE_DEPENDS *.h)
list(FILTER hsa_programs EXCLUDE REGEX "(hsa_util|_tool)\\.c$")

set(CMAKE_C_VISIBILITY_PRESET default)
include_directories(SYSTEM ${HSA_INCLUDE_DIR})

foreach(source ${code_objects})
  get_filename_component(name ${source} NAME_WE)
  add_custom_command(OUTPUT ${SIMGPU_DIR}/${name}.hsaco DEPENDS ${source}
    COMMAND ${AMDGPU_CLANG} -target amdgcn-amd-amdhsa -mcpu=gfx90a -nogpulib -O2 ${source}
            -o ${SIMGPU_DIR}/${name}.hsaco)
  add_custom_target(${name}_hsaco ALL DEPENDS ${SIMGPU_DIR}/${name}.hsaco)
endforeach()

# Every release has the same soname, so a tool binds to the runtime that loaded it.
foreach(source ${tools})
  get_filename_component(name ${source} NAME_WE)
  add_library(${name} MODULE ${source})
  target_link_libraries(${name} PRIVATE ${HSA_LIBRARY} Threads::Threads ${CMAKE_DL_LIBS})
endforeach()

add_library(hsa_util OBJECT hsa_util.c)
foreach(source ${hsa_programs})
  get_filename_component(name ${source} NAME_WE)
  add_library(${name}_object OBJECT ${source})
endforeach()

# compile_hip(NAME COMPILER...) leaves each program's object as NAME-PROGRAM.o.
function(compile_hip name)
  foreach(source ${hip_programs})
    get_filename_component(program ${source} NAME_WE)
    add_custom_command(OUTPUT ${name}-${program}.o DEPENDS ${source} ${headers}
      COMMAND ${ARGN} $<$<STREQUAL:${program},hip_stacks>:-g> -fPIC -c ${source}
              -o ${name}-${program}.o COMMAND_EXPAND_LISTS)
    add_custom_target(${name}-${program}_object DEPENDS ${name}-${program}.o)
  endforeach()
endfunction()

# One compiler serves every runtime that does not bring its own.
compile_hip(common ${HIPCC} --offload-arch=gfx90a -std=c++14)

# A runtime may bring a newer libstdc++ than ours: its undefined symbols are allowed for that.
function(place_program target name release root)
  target_link_libraries(${target} PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
  target_link_options(${target} PRIVATE LINKER:--allow-shlib-undefined)
  set_target_properties(${target} PROPERTIES LINKER_LANGUAGE C OUTPUT_NAME ${name}
                        RUNTIME_OUTPUT_DIRECTORY ${SIMGPU_DIR}/${release})
  if(root)
    target_link_libraries(${target} PRIVATE ${root}/${ROOT_LIBRARIES}/libstdc++.so.6
                          ${root}/${ROOT_LIBRARIES}/libc.so.6)
    target_link_options(${target} PRIVATE
                        LINKER:--dynamic-linker=${root}/${ROOT_LIBRARIES}/ld-linux-x86-64.so.2)
  endif()
endfunction()

# `root` is what scripts/rocm_root.sh unpacked, with a C library of its own; or empty.
function(link_programs hsa_library hip_library root)
  get_filename_component(versioned ${hip_library} REALPATH)
  string(REGEX REPLACE ".*\\.so\\.([0-9]+\\.[0-9]+).*" "\\1" release ${versioned})
  set(objects common)
  set(clang "")
  if(root)
    file(GLOB clang ${root}/usr/lib/llvm-*/bin/clang)
  endif()
  if(clang)
    set(objects ${release})
    file(GLOB device_libraries ${root}/usr/lib/llvm-*/lib/clang/*/amdgcn/bitcode)
    set(compiler ${clang} -x hip --sysroot=${root} --hip-path=${root}/usr
        --rocm-device-lib-path=${device_libraries} --offload-arch=gfx90a --offload-arch=gfx942 -O2)
    compile_hip(${release} ${compiler})
    foreach(gpu gfx942 gfx950)
      add_custom_command(OUTPUT ${SIMGPU_DIR}/kernels-${gpu}.hsaco DEPENDS kernels.cl
        COMMAND ${clang} -target amdgcn-amd-amdhsa -mcpu=${gpu} -nogpulib -O2
                ${CMAKE_CURRENT_SOURCE_DIR}/kernels.cl -o ${SIMGPU_DIR}/kernels-${gpu}.hsaco)
      add_custom_target(kernels_${gpu} ALL DEPENDS ${SIMGPU_DIR}/kernels-${gpu}.hsaco)
    endforeach()
    link_library_programs(${release} ${root} ${compiler})
  endif()
  set_property(GLOBAL APPEND PROPERTY SIMGPU_RUNTIMES "{\"release\": \"${release}\", \
\"hsa\": \"${hsa_library}\", \"hip\": \"${hip_library}\", \"root\": \"${root}\"}")
  foreach(source ${hsa_programs} ${hip_programs})
    get_filename_component(name ${source} NAME_WE)
    set(target ${name}-${release})
    if(source IN_LIST hsa_programs)
      add_executable(${target} $<TARGET_OBJECTS:${name}_object> $<TARGET_OBJECTS:hsa_util>)
      target_link_libraries(${target} PRIVATE ${hsa_library})
    else()
      add_executable(${target} ${objects}-${name}.o)
      add_dependencies(${target} ${objects}-${name}_object)
      target_link_libraries(${target} PRIVATE ${hip_library} stdc++ m)
    endif()
    place_program(${target} ${name} ${release} "${root}")
  endforeach()
endfunction()

set(ROOT_LIBRARIES usr/lib/x86_64-linux-gnu)
include(libraries/programs.cmake)

link_programs(${HSA_LIBRARY} ${HIP_LIBRARY} "")
foreach(prefix ${RTL_EXTRA_ROCM})
  if(EXISTS ${prefix}/${ROOT_LIBRARIES})
    link_programs(${prefix}/${ROOT_LIBRARIES}/libhsa-runtime64.so
                  ${prefix}/${ROOT_LIBRARIES}/libamdhip64.so ${prefix})
  else()
    link_programs(${prefix}/lib/libhsa-runtime64.so ${prefix}/lib/libamdhip64.so "")
  endif()
endforeach()

# The runtime closes its tools inside hsa_shut_down, which this one wraps.
target_link_options(profiler_tool PRIVATE LINKER:-z,nodelete)
