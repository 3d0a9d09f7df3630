/* A module that reaches LAPACK by a tail call: directly, with -DSTORED through a pointer in its
 * data, or with -DTAKEN through one that its constructor takes. */
typedef void gesv(void *, void *, void *, void *, void *, void *, void *, void *);
gesv dgesv_;

#if defined STORED
gesv *volatile routine = dgesv_;
#elif defined TAKEN
static gesv *volatile routine;

__attribute__((constructor)) static void take_address(void)
{
    routine = dgesv_;
}
#else
static gesv *const routine = dgesv_;
#endif

void solve(void *n, void *sides, void *a, void *lda, void *pivots, void *b, void *ldb, void *info)
{
    routine(n, sides, a, lda, pivots, b, ldb, info);
}
