/* The letters of routines.def:
 *
 *   t T s u d   trans or transa, transb, side, uplo, diag      A B C   a matrix, ia, ja, descriptor
 *   i j r       ibtype, jobz, range                            p w     ipiv, the eigenvalues
 *   m n k       sizes; k is also nrhs                          v       vl, vu, il, iu
 *   a b         alpha, beta                                    F       m and nz, which are found
 *   e o         scale, info                                    f       ifail, iclustr, gap
 *   -           abstol or orfac, which are ignored             W       workspaces, with lengths
 */
#include "arguments.h"

#include "dropin/scalars.h"
#include "runtime/base/base.h"
#include "runtime/base/types.h"

#include <complex.h>
#include <string.h>

int context_of(const struct symbol *symbol, void *const words[WORD_COUNT])
{
    const size_t a = strchr(symbol->arguments, 'A') - symbol->arguments; /* after single words */
    return ((const int *)words[a + 3])[CONTEXT];
}

/* The number of the letter among those, in either case. */
static int choice(struct call *call, const char *letter, const char *letters)
{
    const char *found = *letter & ~0x20 ? strchr(letters, *letter & ~0x20) : NULL;
    call->has_bad_option |= !found;
    return found ? (int)(found - letters) : 0;
}

static int64_t integer(const void *place)
{
    return *(const int *)place;
}

/* Programs pass anything for the bounds that the range does not use. */
static void read_range(struct call *call, void *const *words)
{
    const yoke_type real = real_type(call->engine.type);
    yoke_subset *subset = &call->engine.with.subset;
    if (call->range == 'V')
        *subset = (yoke_subset){.by_value = true,
                                .above = creal(scalar_at(words[0], real)),
                                .up_to = creal(scalar_at(words[1], real))};
    if (call->range == 'I') {
        subset->first = integer(words[2]) - 1;
        call->engine.value_count = integer(words[3]) - subset->first;
    }
}

static int read_workspaces(struct call *call, void *const *words)
{
    int count = 0;
    for (int i = 0; i < WORKSPACES; i++)
        if (i != REAL_WORK || is_complex(call->engine.type)) {
            call->workspaces[i] =
                (struct workspace){words[count], .length = integer(words[count + 1])};
            count += 2;
        }
    return count;
}

/* False for a letter that is none of them. */
static bool read_option(struct call *call, char letter, const void *word)
{
    struct routine_options *with = &call->engine.with;
    const enum routine_id id = call->engine.routine;
    const yoke_type type = call->engine.type;
    switch (letter) {
    case 't':
    case 'T':
        *(letter == 't' ? &with->transa : &with->transb) =
            YOKE_NO_TRANS + choice(call, word, "NTC");
        return true;
    case 's':
        with->side = YOKE_LEFT + choice(call, word, "LR");
        return true;
    case 'u':
        with->uplo = YOKE_UPPER + choice(call, word, "UL");
        return true;
    case 'd':
        with->diag = choice(call, word, "NU") ? YOKE_UNIT : YOKE_NON_UNIT;
        return true;
    case 'i':
        with->itype = (int)integer(word);
        call->has_bad_option |= with->itype < 1 || with->itype > 3;
        return true;
    case 'j':
        call->sizes.vectors = choice(call, word, "NV");
        return true;
    case 'r':
        call->range = "AVI"[choice(call, word, "AVI")];
        return true;
    case 'a':
        with->alpha = scalar_at(word, id == HERK ? real_type(type) : type);
        return true;
    case 'b':
        with->beta = scalar_at(word, id == HERK || id == HER2K ? real_type(type) : type);
        return true;
    case 'm':
    case 'n':
    case 'k':
        *(letter == 'm' ? &call->m : letter == 'n' ? &call->n : &call->k) = integer(word);
        call->engine.value_count = call->n;
        return true;
    default:
        return false;
    }
}

/* Returns the number of words that it has read. */
static int read_array(struct call *call, char letter, void *const *words)
{
    switch (letter) {
    case 'A':
    case 'B':
    case 'C':
        if (letter == 'C' && call->engine.routine == HEEVX && !call->sizes.vectors)
            return 4; /* they may be NULL */
        call->engine.matrices[letter - 'A'] = (struct submatrix){
            words[0], words[3], .top = integer(words[1]) - 1, .left = integer(words[2]) - 1};
        return 4;
    case 'v':
        read_range(call, words);
        return 4;
    case 'W':
        return read_workspaces(call, words);
    case 'F':
        call->value_count = words[0];
        call->vector_count = words[1];
        return 2;
    case 'f':
        call->failures = words[0];
        call->clusters = words[1];
        call->gaps = words[2];
        return 3;
    default:
        call->engine.pivots = letter == 'p' ? *words : call->engine.pivots;
        call->engine.values = letter == 'w' ? *words : call->engine.values;
        call->scale = letter == 'e' ? *words : call->scale;
        call->info = letter == 'o' ? *words : call->info;
        return 1;
    }
}

static void set_size(struct call *call, int which, yoke_trans trans, int64_t rows, int64_t cols)
{
    struct submatrix *matrix = &call->engine.matrices[which];
    matrix->rows = trans == YOKE_NO_TRANS ? rows : cols;
    matrix->cols = trans == YOKE_NO_TRANS ? cols : rows;
}

static void set_level3_sizes(struct call *call)
{
    const struct routine_options *with = &call->engine.with;
    const enum routine_id id = call->engine.routine;
    if (with->side)
        call->k = with->side == YOKE_LEFT ? call->m : call->n;
    else if (id != GEMM)
        call->m = call->n;
    const int64_t m = call->m, n = call->n, k = call->k;
    set_size(call, MATRIX_C, YOKE_NO_TRANS, m, n);
    if (with->side) {
        set_size(call, MATRIX_A, YOKE_NO_TRANS, k, k);
        set_size(call, MATRIX_B, YOKE_NO_TRANS, m, n);
    } else {
        set_size(call, MATRIX_A, with->transa, m, k);
        if (id == GEMM)
            set_size(call, MATRIX_B, with->transb, k, n);
        else
            set_size(call, MATRIX_B, with->transa, n, k);
    }
    const bool is_right = with->side == YOKE_RIGHT;
    call->sizes = (struct sizes){is_right ? n : m, is_right ? m : n, .k = k};
}

static void set_lapack_sizes(struct call *call)
{
    const enum routine_id id = call->engine.routine;
    const int64_t n = call->n, m = id == GETRF ? call->m : n, nrhs = call->k;
    const int64_t vectors = call->sizes.vectors ? call->engine.value_count : 0;
    set_size(call, MATRIX_A, YOKE_NO_TRANS, m, n);
    set_size(call, MATRIX_B, YOKE_NO_TRANS, n, id == HEGST || id == HEGVX ? n : nrhs);
    set_size(call, MATRIX_C, YOKE_NO_TRANS, n, vectors);
    call->sizes = (struct sizes){m, n, vectors, nrhs, call->sizes.vectors};
    call->m = m;
    call->n = id == POTRS || id == GETRS ? nrhs : n;
    call->k = smaller(m, n);
}

void read_arguments(struct call *call, void *const words[WORD_COUNT])
{
    for (const char *letter = call->symbol->arguments; *letter; letter++)
        words += read_option(call, *letter, *words) ? 1 : read_array(call, *letter, words);
    (is_level3(call->engine.routine) ? set_level3_sizes : set_lapack_sizes)(call);
}
