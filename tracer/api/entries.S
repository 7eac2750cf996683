/*
 * The exports that must pass their caller's registers and stack on untouched (x86-64 System V):
 * one for each traced function, and dlsym, whose answer depends on who calls it.
 */
#include "api/frame.h"

#define CALL_FUNCTION(name, parameters) call_export name;
#define CALL_SYMBOL(symbol, name, parameters) call_export symbol

/* Jumps through call_targets: to call_enter, or straight to the library once it is known to be untraced. */
.macro call_stub symbol
    .type \symbol, @function
    .balign CALL_EXPORT_BYTES
\symbol:
    endbr64
    movl $row, %r11d
    jmp *call_targets + 8 * row(%rip)
    .size \symbol, . - \symbol
    .pushsection .data
    .quad call_enter
    .popsection
    .set row, row + 1
.endm

.macro call_export symbol
    .globl \symbol
    call_stub \symbol
.endm

    .data
    .globl call_targets
    .hidden call_targets
    .balign 8
call_targets:

    .text
    .globl call_exports
    .hidden call_exports
    .balign CALL_EXPORT_BYTES
call_exports:
    .cfi_startproc
    .set row, 0
#include "spool/hip_functions.def"
#include "spool/library_functions.def"
#include "spool/shape_functions.def"
/* These go into the runtime's table, and are not exported. */
#undef CALL_FUNCTION
#define CALL_FUNCTION(name, parameters) call_stub traced_##name
#include "spool/hsa_functions.def"
    .cfi_endproc

#define FRAME(offset) offset - CALL_FRAME_BYTES(%rbp)

.macro load_arguments
    mov FRAME(0), %rdi
    mov FRAME(8), %rsi
    mov FRAME(16), %rdx
    mov FRAME(24), %rcx
    mov FRAME(32), %r8
    mov FRAME(40), %r9
    movq FRAME(CALL_FRAME_FLOATS), %xmm0
    movq FRAME(CALL_FRAME_FLOATS + 8), %xmm1
    mov FRAME(CALL_FRAME_REAL), %r11
.endm

    .type call_enter, @function
    .balign 16
call_enter:
    .cfi_startproc
    endbr64
    push %rbp
    .cfi_def_cfa_offset 16
    .cfi_offset %rbp, -16
    mov %rsp, %rbp
    .cfi_def_cfa_register %rbp
    sub $CALL_FRAME_BYTES, %rsp
    mov %rdi, FRAME(0)
    mov %rsi, FRAME(8)
    mov %rdx, FRAME(16)
    mov %rcx, FRAME(24)
    mov %r8, FRAME(32)
    mov %r9, FRAME(40)
    movq %xmm0, FRAME(CALL_FRAME_FLOATS)
    movq %xmm1, FRAME(CALL_FRAME_FLOATS + 8)
    mov %rsp, %rdi
    mov %r11d, %esi
    lea 16(%rbp), %rdx
    call call_begin
    test %rax, %rax
    js .Lhand_over
    jz .Lcall
    test $1, %al /* the stack must be aligned to 16 bytes at the call */
    jz .Lcopy
    push %rax
.Lcopy:
    pushq 8(%rbp, %rax, 8)
    dec %rax
    jnz .Lcopy
.Lcall:
    load_arguments
    call *%r11
    lea FRAME(0), %rdi
    mov %rax, %rsi
    call call_end
    .cfi_remember_state
    leave
    .cfi_def_cfa %rsp, 8
    ret
.Lhand_over:
    .cfi_restore_state
    load_arguments
    leave
    .cfi_def_cfa %rsp, 8
    jmp *%r11
    .cfi_endproc
    .size call_enter, . - call_enter

    .globl dlsym
    .type dlsym, @function
    .balign 16
dlsym:
    .cfi_startproc
    endbr64
    sub $24, %rsp
    .cfi_adjust_cfa_offset 24
    mov %rdi, 8(%rsp)
    mov %rsi, 16(%rsp)
    call dlsym_choose
    mov 8(%rsp), %rdi
    mov 16(%rsp), %rsi
    add $24, %rsp
    .cfi_adjust_cfa_offset -24
    jmp *%rax
    .cfi_endproc
    .size dlsym, . - dlsym

    .section .note.GNU-stack, "", @progbits
