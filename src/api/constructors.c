/* Checks the descriptions of matrices, batches and sparse matrices. */
#include "matrices.h"

#include <limits.h>
#include <stdlib.h>

/* More than any address space, and small enough that no offset into a matrix overflows. */
static const double MAX_BYTES = 0x1p56;

static void check_type(struct request *call, yoke_type type)
{
    call_require(call, type >= YOKE_F32 && type <= YOKE_I64, 1,
                 "type is %d, but must be one of YOKE_F32, YOKE_F64, YOKE_CF32, YOKE_CF64, "
                 "YOKE_I32 and YOKE_I64",
                 (int)type);
}

static void check_size(struct request *call, int64_t m, int64_t n)
{
    call_require(call, m >= 0 && n >= 0, 0, "the size is " SIZE ", but cannot be negative", m, n);
}

static void check_count(struct request *call, int64_t count)
{
    call_require(call, count >= 0 && count <= INT_MAX, 0,
                 "count is %" PRId64 ", but must be from 0 to %d", count, INT_MAX);
}

static void check_batch(struct request *call, yoke_type type, yoke_layout layout, int64_t count)
{
    check_type(call, type);
    call_require(call, layout == YOKE_ROW_MAJOR || layout == YOKE_COL_MAJOR, 2,
                 "layout is %d, but must be YOKE_COL_MAJOR or YOKE_ROW_MAJOR", (int)layout);
    check_count(call, count);
}

/* An item is never cut into tiles, and kernels count in 32 bits. */
static void check_countable(struct request *call, struct item item)
{
    call_require(call, larger(item.cols, item.ld) <= INT_MAX, 0,
                 "an item's sizes and leading dimension can be no more than %d", INT_MAX);
}

static void check_aligned(struct request *call, const char *name, const void *data, yoke_type type)
{
    int64_t alignment = element_bytes(type) / (is_complex(type) ? 2 : 1);
    call_require(call, (uintptr_t)data % alignment == 0, 5,
                 "%s is at %p, but must be aligned to %" PRId64 " bytes", name, data, alignment);
}

static bool fits_in_memory(yoke_type type, int64_t ld, int64_t runs)
{
    return (double)ld * (double)larger(1, runs) * (double)element_bytes(type) < MAX_BYTES;
}

static struct item checked_item(struct request *call, yoke_type type, bool by_rows, int64_t m,
                                int64_t n, void *data, int64_t ld, bool exists)
{
    int64_t run = by_rows ? n : m, runs = by_rows ? m : n;
    check_size(call, m, n);
    call_require(call, ld >= run, 6,
                 "the leading dimension ld is %" PRId64 ", but a %s " SIZE
                 " matrix needs at least %" PRId64,
                 ld, by_rows ? "row-major" : "column-major", m, n, run);
    call_require(call, fits_in_memory(type, larger(1, ld), runs), 6,
                 "a " SIZE " matrix with ld = %" PRId64 " overflows the address space", m, n, ld);
    call_require(call, data || m == 0 || n == 0 || !exists, 5,
                 "data is NULL, but the matrix is " SIZE, m, n);
    check_aligned(call, "data", data, type);
    return (struct item){data, run, runs, .ld = larger(1, ld)};
}

struct storage matrix_described(struct request *call, yoke_type type, int64_t m, int64_t n,
                                void *data, int64_t ld)
{
    check_type(call, type);
    return storage_strided(type, checked_item(call, type, false, m, n, data, ld, true), 0, 1);
}

static yoke_matrix *wrap_strided(const char *function, yoke_type type, yoke_layout layout,
                                 int64_t m, int64_t n, void *data, int64_t ld, int64_t stride,
                                 int64_t count)
{
    struct request call = {.function = function};
    bool by_rows = layout == YOKE_ROW_MAJOR;
    check_batch(&call, type, layout, count);
    struct item first = checked_item(&call, type, by_rows, m, n, data, ld, count > 0);
    call_require(&call, stride >= 0, 7, "stride is %" PRId64 ", but cannot be negative", stride);
    if (count != 1)
        check_countable(&call, first);
    call_require(&call,
                 call.refusal || count == 1 ||
                     (fits_in_memory(type, stride, count) && fits_in_memory(type, m * n, count)),
                 7, "%" PRId64 " items with a stride of %" PRId64 " overflow the address space",
                 count, stride);
    struct storage description = storage_strided(type, first, count == 1 ? 0 : stride, count);
    return matrix_wrapped(&call, &description, by_rows);
}

yoke_matrix *yoke_wrap(yoke_type type, yoke_layout layout, int64_t m, int64_t n, void *data,
                       int64_t ld)
{
    return wrap_strided(__func__, type, layout, m, n, data, ld, 0, 1);
}

yoke_matrix *yoke_wrap_batch(yoke_type type, yoke_layout layout, int64_t m, int64_t n, void *data,
                             int64_t ld, int64_t stride, int64_t count)
{
    return wrap_strided(__func__, type, layout, m, n, data, ld, stride, count);
}

/* Pointers often lead into one array, and a strided batch is copied and computed faster. Returns
 * that stride, or 0. */
static int64_t stride_of(const struct item *list, int64_t count, int64_t element_bytes)
{
    intptr_t step = count > 1 ? (intptr_t)list[1].data - (intptr_t)list->data : 0;
    for (int64_t i = 1; i < count; i++)
        if ((intptr_t)list[i].data - (intptr_t)list[i - 1].data != step ||
            list[i].rows != list->rows || list[i].cols != list->cols || list[i].ld != list->ld)
            return 0;
    return step > 0 && step % element_bytes == 0 ? step / element_bytes : 0;
}

static void describe_list(struct storage *batch, const struct item *list)
{
    batch->items.list = list;
    for (int64_t i = 1; i < batch->count; i++) {
        batch->mixed |= list[i].rows != list->rows || list[i].cols != list->cols;
        batch->rows = larger(batch->rows, list[i].rows);
        batch->cols = larger(batch->cols, list[i].cols);
    }
}

yoke_matrix *yoke_wrap_pointers(yoke_type type, yoke_layout layout, const int64_t *m,
                                const int64_t *n, void *const *data, const int64_t *ld,
                                int64_t count)
{
    struct request call = {.function = __func__};
    bool by_rows = layout == YOKE_ROW_MAJOR;
    check_batch(&call, type, layout, count);
    call_require(&call, count == 0 || (m && n && data && ld), 0, "%s is NULL",
                 !m      ? "m"
                 : !n    ? "n"
                 : !data ? "data"
                         : "ld");
    struct item *list = call.refusal ? NULL : calloc(larger(1, count), sizeof *list);
    if (!list && !call.refusal)
        call.refusal = failure_out_of_memory();
    for (int64_t i = 0, packed = 0; list && m && n && data && ld && i < count && !call.refusal;
         i++) {
        list[i] = checked_item(&call, type, by_rows, m[i], n[i], data[i], ld[i], true);
        check_countable(&call, list[i]);
        list[i].packed_at = packed;
        packed += call.refusal ? 0 : m[i] * n[i];
        call_require(&call, fits_in_memory(type, packed, 1), 0,
                     "the items so far overflow the address space");
        if (call.refusal)
            failure_in_item(call.refusal, i);
    }
    int64_t stride = call.refusal ? 0 : stride_of(list, count, element_bytes(type));
    struct storage description =
        storage_strided(type, list ? *list : (struct item){0}, larger(1, stride), count);
    if (list && count > 1 && stride == 0)
        describe_list(&description, list);
    else
        free(list);
    // NOLINTNEXTLINE(clang-analyzer-unix.Malloc): it takes over the list
    return matrix_wrapped(&call, &description, by_rows);
}

static yoke_matrix *new_batch(const char *function, yoke_type type, int64_t m, int64_t n,
                              int64_t count)
{
    struct request call = {.function = function};
    check_type(&call, type);
    check_size(&call, m, n);
    check_count(&call, count);
    call_require(&call,
                 fits_in_memory(type, larger(1, m), n) &&
                     (call.refusal || fits_in_memory(type, m * n, count)),
                 3, "a " SIZE " matrix%s overflows the address space", m, n,
                 count == 1 ? "" : " in each item");
    if (count != 1)
        check_countable(&call, (struct item){.cols = n, .ld = m});
    return matrix_of_zeros(&call, type, m, n, count);
}

yoke_matrix *yoke_new(yoke_type type, int64_t m, int64_t n)
{
    return new_batch(__func__, type, m, n, 1);
}

yoke_matrix *yoke_new_batch(yoke_type type, int64_t m, int64_t n, int64_t count)
{
    return new_batch(__func__, type, m, n, count);
}

static struct item checked_array(struct request *call, const char *name, const void *data,
                                 yoke_type type, int64_t length)
{
    call_require(call, data || length == 0, 0, "%s is NULL", name);
    check_aligned(call, name, data, type);
    int64_t bytes = call->refusal ? 0 : length * element_bytes(type);
    return (struct item){(char *)data, bytes, 1, .ld = larger(1, bytes)};
}

yoke_matrix *yoke_wrap_csr(yoke_type type, yoke_type index_type, int base, int64_t m, int64_t n,
                           int64_t nonzeros, const void *row_starts, const void *columns,
                           const void *values)
{
    struct request call = {.function = __func__};
    call_require(&call, type >= YOKE_F32 && type <= YOKE_CF64, 1,
                 "type is %d, but must be YOKE_F32, YOKE_F64, YOKE_CF32 or YOKE_CF64", (int)type);
    call_require(&call, is_integer(index_type), 2,
                 "index_type is %d, but must be YOKE_I32 or YOKE_I64", (int)index_type);
    call_require(&call, base == 0 || base == 1, 3, "base is %d, but must be 0 or 1", base);
    check_size(&call, m, n);
    call_require(&call, larger(m, n) < INT_MAX, 4,
                 "the size is " SIZE ", but must be below %d on each side", m, n, INT_MAX);
    call_require(&call, nonzeros >= 0 && fits_in_memory(YOKE_CF64, nonzeros, 1), 6,
                 "nonzeros is %" PRId64 ", which is negative or overflows the address space",
                 nonzeros);
    struct storage description = {.form = SPARSE,
                                  .type = type,
                                  .rows = m,
                                  .cols = n,
                                  .count = 1,
                                  .index_type = index_type,
                                  .base = base,
                                  .nonzeros = nonzeros};
    struct item *arrays = calloc(SPARSE_ARRAYS, sizeof *arrays);
    if (arrays && !call.refusal) {
        arrays[ROW_STARTS] = checked_array(&call, "row_starts", row_starts, index_type, m + 1);
        arrays[COLUMNS] = checked_array(&call, "columns", columns, index_type, nonzeros);
        arrays[VALUES] = checked_array(&call, "values", values, type, nonzeros);
        for (int i = 1; i < SPARSE_ARRAYS; i++)
            arrays[i].packed_at = arrays[i - 1].packed_at + arrays[i - 1].rows;
    } else if (!call.refusal) {
        call.refusal = failure_out_of_memory();
    }
    description.items = (struct items){SPARSE_ARRAYS, 1, .list = arrays};
    return matrix_wrapped(&call, &description, false);
}
