/* An engine that runs out of memory in every operation: with -DSTARTS, after the drop-in's trial.
 */
#include <stddef.h>
#include <stdint.h>

enum { OK = 0, OUT_OF_MEMORY = 5 };
static int succeeded = OK, failed = OUT_OF_MEMORY;

#define GIVES(name, type, value)                                                                   \
    type yoke_##name(void)                                                                         \
    {                                                                                              \
        return value;                                                                              \
    }
#define FAILS(name) GIVES(name, void *, &failed)

#ifdef STARTS
GIVES(laset, void *, &succeeded)
#else
FAILS(laset)
#endif

// clang-format off
FAILS(wrap) FAILS(new) FAILS(view) FAILS(unwrap) FAILS(rows) FAILS(cols) FAILS(release) FAILS(gemm)
FAILS(symm) FAILS(hemm) FAILS(syrk) FAILS(herk) FAILS(syr2k) FAILS(her2k) FAILS(trmm) FAILS(trsm)
FAILS(potrf) FAILS(potrs) FAILS(posv) FAILS(getrf) FAILS(getrs) FAILS(gesv) FAILS(getri)
FAILS(geqrf) FAILS(orgqr) FAILS(ormqr) FAILS(gels) FAILS(heev) FAILS(gesvd) FAILS(lacpy)
FAILS(wrap_batch) FAILS(wrap_pointers) GIVES(private_waits_for_user, _Bool, 0) GIVES(in_task, _Bool, 0)
GIVES(info, int64_t, 0) GIVES(gpu_count, int, succeeded) GIVES(message, const char *, "it is full")

int yoke_wait(const int *future) { return *future; }
int yoke_wait_for(const int *future) { return *future; }
