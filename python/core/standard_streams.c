/* Debian compiles its static Jansson and Expat for programs, so they address stdin and stderr
 * directly, which a shared module cannot do. The linker's --wrap points them at these copies. */
#include <stdio.h>

extern FILE *real_stdin __asm__("__real_stdin");
extern FILE *real_stderr __asm__("__real_stderr");
FILE *module_stdin __asm__("__wrap_stdin");
FILE *module_stderr __asm__("__wrap_stderr");

__attribute__((constructor)) static void copy_streams(void)
{
    module_stdin = real_stdin;
    module_stderr = real_stderr;
}
