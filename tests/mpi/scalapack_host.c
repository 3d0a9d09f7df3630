/* Starts scalapack_program.c: linked with it, or with PLUG_IN as an interpreter would load it. */
#include <dlfcn.h>
#include <stdio.h>

int run_program(int argc, char **argv);

int main(int argc, char **argv)
{
#ifdef PLUG_IN
    void *library = dlopen(PLUG_IN, RTLD_NOW | RTLD_LOCAL);
    __typeof__(run_program) *run = library ? dlsym(library, "run_program") : NULL;
    return run ? run(argc, argv) : puts(dlerror());
#else
    return run_program(argc, argv);
#endif
}
