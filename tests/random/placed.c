/* The gaps hold NaN, which would spread if it were read. */
#include "placed.h"

#include <string.h>

enum { GAP = 2, FILLING = 0xff };

double complex load(yoke_type type, const void *data, int64_t index)
{
    return type == YOKE_F32    ? ((const float *)data)[index]
           : type == YOKE_F64  ? ((const double *)data)[index]
           : type == YOKE_CF32 ? ((const float complex *)data)[index]
           : type == YOKE_CF64 ? ((const double complex *)data)[index]
           : type == YOKE_I32  ? (double)((const int32_t *)data)[index]
                               : (double)((const int64_t *)data)[index];
}

void store(yoke_type type, void *data, int64_t index, double complex value)
{
    if (type == YOKE_F32)
        ((float *)data)[index] = (float)creal(value);
    else if (type == YOKE_F64)
        ((double *)data)[index] = creal(value);
    else if (type == YOKE_CF32)
        ((float complex *)data)[index] = (float complex)value;
    else if (type == YOKE_CF64)
        ((double complex *)data)[index] = value;
    else if (type == YOKE_I32)
        ((int32_t *)data)[index] = (int32_t)creal(value);
    else
        ((int64_t *)data)[index] = (int64_t)creal(value);
}

/* Items by pointers lie in another order, so that they have no stride. */
static int64_t index_of(const struct placed *p, int item, int row, int col)
{
    int slot = p->memory == BY_POINTERS ? (item + 1) % p->items : item;
    return slot * p->stride + (p->memory == BY_ROWS ? row * p->ld + col : row + col * p->ld);
}

double complex value_at(const struct placed *placed, int item, int row, int col)
{
    return load(placed->type, placed->data, index_of(placed, item, row, col));
}

void overwrite(const struct placed *p, const double complex *values)
{
    for (int item = 0; item < p->items; item++)
        for (int col = 0; col < p->cols; col++)
            for (int row = 0; row < p->rows; row++)
                store(p->type, p->data, index_of(p, item, row, col), *values++);
}

bool gaps_are_intact(const struct placed *p)
{
    int64_t size = element_bytes(p->type);
    for (int64_t end = p->ld; end <= p->items * p->stride; end += p->ld)
        for (int64_t byte = (end - GAP) * size; byte < end * size; byte++)
            if ((unsigned char)p->data[byte] != FILLING)
                return false;
    return true;
}

static yoke_matrix *wrap_by_pointers(const struct placed *p)
{
    int64_t rows[MAX_ITEMS], cols[MAX_ITEMS], ld[MAX_ITEMS];
    void *data[MAX_ITEMS];
    for (int i = 0; i < p->items; i++) {
        rows[i] = p->rows, cols[i] = p->cols, ld[i] = p->ld;
        data[i] = p->data + index_of(p, i, 0, 0) * element_bytes(p->type);
    }
    return yoke_wrap_pointers(p->type, YOKE_COL_MAJOR, rows, cols, data, ld, p->items);
}

struct placed place(struct program *program, yoke_type type, enum memory memory, int rows, int cols,
                    const double complex *values)
{
    struct placed p = {NULL,
                       type,
                       memory,
                       rows,
                       cols,
                       program->items,
                       .ld = (memory == BY_ROWS ? cols : rows) + GAP};
    if (memory == OWNED) {
        p.matrix = yoke_new_batch(type, rows, cols, p.items);
        return p;
    }
    p.stride = p.ld * (memory == BY_ROWS ? rows : cols);
    size_t bytes = p.items * p.stride * element_bytes(type);
    p.data = memory == PAGE_LOCKED ? yoke_malloc(bytes) : NULL;
    if (!p.data) {
        p.memory = memory == PAGE_LOCKED ? BY_COLUMNS : memory;
        p.data = program_memory(program, bytes);
    }
    memset(p.data, FILLING, bytes);
    overwrite(&p, values);
    p.matrix = memory == BY_POINTERS
                   ? wrap_by_pointers(&p)
                   : yoke_wrap_batch(type, memory == BY_ROWS ? YOKE_ROW_MAJOR : YOKE_COL_MAJOR,
                                     rows, cols, p.data, p.ld, p.stride, p.items);
    return p;
}

yoke_matrix *place_sparse(struct program *program, const struct window *window)
{
    int64_t most = (int64_t)window->rows * window->cols, count = 0;
    int32_t *starts = program_memory(program, (window->rows + 1) * sizeof *starts);
    int32_t *columns = program_memory(program, most * sizeof *columns);
    void *values = program_memory(program, most * element_bytes(program->type));
    for (int row = 0; row < window->rows; row++) {
        for (int col = window->cols - 1; col >= 0; col--) {
            double complex value = window->given[row + (int64_t)col * window->rows];
            if (value == 0)
                continue;
            columns[count] = col;
            store(program->type, values, count++, value);
        }
        starts[row + 1] = (int32_t)count;
    }
    return yoke_wrap_csr(program->type, YOKE_I32, 0, window->rows, window->cols, count, starts,
                         columns, values);
}
