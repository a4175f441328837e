// What Rust's standard library expects of Microsoft's runtime, and mingw-w64's lacks.

int _fltused;

// Probes the stack for a large frame. GCC's does the same under another name.
__asm__(".globl __chkstk\n__chkstk: jmp ___chkstk_ms");

// The vtable of C++'s type_info. A panic points to it, and nothing calls through it.
__asm__(".section .rdata\n.globl \"??_7type_info@@6B@\"\n\"??_7type_info@@6B@\": .quad 0\n.text");
