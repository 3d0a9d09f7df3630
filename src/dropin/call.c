/* Reads arguments as Fortran and CBLAS pass them. */
#include "call.h"

#include "dropin/binding/fork_gate.h"
#include "routines.h"
#include "runtime/machine/device_pointer.h"
#include "scalars.h"

#include <string.h>

static void *next_word(struct call *call)
{
    call->position++;
    return call->frame->words[call->words_read++];
}

static int64_t next_integer(struct call *call)
{
    word value = next_word(call);
    if (call->symbol->cblas)
        return integer_in_word(value, call->width);
    return call->width == 8 ? *(const int64_t *)value : *(const int32_t *)value;
}

void require(struct call *call, bool holds)
{
    if (!holds && !call->bad_position)
        call->bad_position = call->position;
}

char read_letter(struct call *call, const char *letters)
{
    char letter = *(const char *)next_word(call);
    if (letter >= 'a' && letter <= 'z') /* whatever the locale */
        letter += 'A' - 'a';
    bool known = letter >= '0' && strchr(letters, letter);
    require(call, known);
    /* OpenBLAS takes it for a conjugate that is not transposed. */
    call->is_extension |= letter == 'R' && strcmp(letters, "NTC") == 0;
    return (char)(known ? letter : *letters);
}

/* The options' values in CBLAS, which yoke.h shares, are consecutive in the order of `letters`. */
static int read_option(struct call *call, const char *letters, int first)
{
    if (!call->symbol->cblas)
        return first + (int)(strchr(letters, read_letter(call, letters)) - letters);
    uint32_t index = (uint32_t)(uintptr_t)next_word(call) - first;
    require(call, index < strlen(letters) && letters[index] != '-');
    return first + (int)index;
}

void read_layout(struct call *call)
{
    call->layout = call->symbol->cblas ? read_option(call, "RC", YOKE_ROW_MAJOR) : YOKE_COL_MAJOR;
}

yoke_side read_side(struct call *call)
{
    return read_option(call, "LR", YOKE_LEFT);
}

yoke_uplo read_uplo(struct call *call)
{
    return read_option(call, "UL", YOKE_UPPER);
}

yoke_diag read_diag(struct call *call)
{
    return read_option(call, "NU", YOKE_NON_UNIT);
}

yoke_trans read_trans(struct call *call, const char *letters)
{
    return read_option(call, letters, YOKE_NO_TRANS);
}

int64_t read_size(struct call *call)
{
    int64_t size = next_integer(call);
    require(call, size >= 0);
    return larger(0, size);
}

yoke_scalar read_scalar(struct call *call, yoke_type type)
{
    if (call->symbol->cblas && !is_complex(type)) {
        int index = call->reals_read++;
        call->position++;
        return is_single(type) ? call->frame->reals[index].low_half
                               : call->frame->reals[index].whole;
    }
    const void *place = next_word(call); /* NULL where LAPACK would not look, as in a query */
    return place ? scalar_at(place, type) : 0;
}

void read_matrix(struct call *call, int64_t rows, int64_t cols, int use)
{
    void *data = next_word(call);
    int64_t ld = next_integer(call);
    int64_t length = call->layout == YOKE_ROW_MAJOR ? cols : rows;
    require(call, ld >= larger(1, length));
    call->is_extension |= ld == 0 && length == 0; /* OpenBLAS allows it */
    call->arrays[call->array_count++] = (struct array){call->type, rows, cols, ld, data, use};
}

void read_column(struct call *call, yoke_type type, int64_t length, int use)
{
    call->arrays[call->array_count++] =
        (struct array){type, length, 1, larger(1, length), next_word(call), use};
}

void read_workspace(struct call *call, yoke_type type, int64_t least)
{
    void *data = next_word(call);
    int64_t length = next_integer(call);
    least = larger(1, least);
    call->is_query |= length == -1;
    if (length < least && !call->short_position)
        call->short_position = call->position;
    call->workspaces[call->workspace_count++] =
        (struct workspace){type, data, larger(length, least)};
}

void *skip_argument(struct call *call)
{
    return next_word(call);
}

void read_info(struct call *call)
{
    call->info = next_word(call);
}

void set_sizes(struct call *call, int64_t m, int64_t n, int64_t k, struct sizes sizes)
{
    call->m = m;
    call->n = n;
    call->k = k;
    call->multiply_adds = multiply_adds_of(call->symbol->routine->id, sizes);
}

int64_t run_count(const struct call *call, const struct array *x)
{
    return call->layout == YOKE_ROW_MAJOR ? x->rows : x->cols;
}

struct span elements_of_run(const struct call *call, const struct array *x, int64_t run)
{
    const bool by_rows = call->layout == YOKE_ROW_MAJOR, is_triangle = x->use & TRIANGLE;
    const bool ends_at_diagonal = (call->options.uplo == YOKE_UPPER) != by_rows;
    const int64_t length = by_rows ? x->cols : x->rows, start = run * x->ld;
    return (struct span){start + (is_triangle && !ends_at_diagonal ? run : 0),
                         start + (is_triangle && ends_at_diagonal ? run + 1 : length)};
}

int64_t operand_bytes(const struct call *call)
{
    double bytes = 0;
    for (const struct array *x = call->arrays; x < call->arrays + call->array_count; x++)
        bytes += volume(x->rows, x->cols, element_bytes(x->type));
    return (int64_t)fmin(bytes, 0x1p60);
}

bool overwrites_inputs(const struct call *call)
{
    for (int i = 0; i < call->array_count; i++)
        if ((call->arrays[i].use & UPDATES) == UPDATES)
            return true;
    return false;
}

bool is_on_device(const struct array *x)
{
    if (x->rows <= 0 || x->cols <= 0)
        return false;
    hold_forks(); /* it looks for CUDA's driver among the libraries */
    int device = device_holding(x->data);
    allow_forks();
    return device != ON_HOST;
}
