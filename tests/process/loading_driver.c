/* A program that forks while a GPU's driver loads a library on one of the engine's threads. With
 * DRIVER this is that driver, and with COMPILER the library, which only the driver's run path has.
 */
#include <dlfcn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>
#include <yoke.h>

enum stage { UNLOADED, LOADING, LOADED };
extern _Atomic enum stage stage;
void drive(yoke_future *ready, void *unused);

#if defined DRIVER
_Atomic enum stage stage;

void drive(yoke_future *ready, void *unused)
{
    (void)ready, (void)unused;
    if (!dlopen("libcompiler.so", RTLD_NOW)) {
        puts(dlerror());
        exit(1);
    }
}
#elif defined COMPILER
__attribute__((constructor)) static void load_slowly(void)
{
    stage = LOADING;
    usleep(300000);
    stage = LOADED;
}
#else
int main(void)
{
    yoke_future *first = yoke_laset(YOKE_ALL, 1, 1, yoke_new(YOKE_F64, 1, 1));
    yoke_future *driven = yoke_then(first, drive, NULL);
    while (stage == UNLOADED)
        usleep(100);
    const pid_t child = fork();
    if (child == 0)
        exit(stage != LOADED);
    int status = 1;
    waitpid(child, &status, 0);
    printf("the child ends with %d\n", status);
    return yoke_wait(driven) != YOKE_OK;
}
#endif
