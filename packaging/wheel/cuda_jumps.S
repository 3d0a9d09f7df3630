/* The functions of libyoke_cuda, and their table: see cuda_loader.c. A jump leaves the arguments
 * alone, so it needs no prototype. cuda_library.py writes cuda_functions.inc. */

    .macro string_at text
    .pushsection .rodata
1:  .asciz "\text"
    .popsection
    .quad 1b
    .endm

    .macro forward symbol, name, library
.Lslot\@:
    .quad 0
    string_at \name
    string_at \library
    .pushsection .text
    .globl \symbol
    .type \symbol, %function
    .p2align 4
\symbol:
#if defined __x86_64__
    jmp *.Lslot\@(%rip)
#elif defined __aarch64__
    adrp x16, .Lslot\@
    ldr x16, [x16, :lo12:.Lslot\@]
    br x16
#else
#error "CUDA runs only on x86-64 and AArch64"
#endif
    .size \symbol, . - \symbol
    .popsection
    .endm

    .data
    .globl cuda_functions
    .p2align 3
cuda_functions:
#include "cuda_functions.inc"
    .quad 0, 0, 0

    .section .note.GNU-stack, "", %progbits
