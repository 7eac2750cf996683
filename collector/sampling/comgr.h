/* AMD's code object manager, as a disassembler. */
#ifndef RTL_COLLECTOR_SAMPLING_COMGR_H
#define RTL_COLLECTOR_SAMPLING_COMGR_H

#include "collector/sampling/disassembler.h"

/* Lists the instructions as llvm-objdump does. It loads all of LLVM, and frees nothing, so it is
 * for a process that ends next. False if the library cannot do it. */
bool comgr_list(const char *library, const struct disassembly *request, int to_fd);

#endif
