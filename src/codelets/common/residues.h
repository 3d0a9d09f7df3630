/* Products of residues, compiled for the cores and for CUDA alike. docs/int8.md has the method, and
 * the proof that the guard is enough. A "vector" is a row of A or a column of B. */
#pragma once

#include "elements.h"
#include "runtime/base/residue_verdict.h"

#include <float.h>

enum { LIMBS = 4, DOUBLE_MODULI = 14 /* at least */ };

__extension__ typedef unsigned __int128 uint128;

struct modulus {
    uint32_t value, reciprocal; /* the second in units of 2^-32, rounded up */
    uint32_t of_bytes[2];       /* the residues of 256^0 to 256^7, a byte each */
    uint32_t offset, of_sign;   /* congruent to 128 - 2^63, and to -2^31 */
    uint32_t fraction;          /* weight / product, in units of 2^-32 */
    uint32_t weight[LIMBS];     /* 1 modulo this one, and 0 modulo the others */
};

struct basis {
    int count, bits; /* of the moduli, and of their product */
    double longest;  /* the 2-norm that a scaled vector may have */
    uint128 product;
    struct modulus of[MOST_MODULI];
};

/* Sizes are in multiples of 2^exponent, the vector's unit. */
struct vector_facts {
    double one_norm;    /* at least that */
    double coarse_unit; /* of its magnitudes, which are rounded down to 7 bits */
    int exponent, nonzeros;
    int is_rounded; /* rather than exact */
    int verdict;    /* whatever it is multiplied by */
};

/* The facts, then a plane of magnitudes, and then the residues: for each modulus one plane, or
 * three if complex. A plane has a byte for each term of each vector. */
struct residue_panel {
    char *data;
    int64_t vectors, depth; /* with padding, which along the depth is zeros */
};

enum residue_step {
    CONVERT_VECTORS, /* the columns of x become a's vectors from `col` on */
    MULTIPLY_PLANES, /* sums = that plane of a times that of b's strip */
    GUARD_ENTRIES,   /* from the magnitudes' sums, which it waits for. The info gets any refusal. */
    REBUILD_ENTRIES, /* x = alpha times the product's block at (row, col) + beta x */
};

struct residue_work {
    struct basis basis;
    enum residue_step step;
    yoke_type type;
    struct residue_panel a, b;
    int plane;
    int64_t strip_start, strip; /* the first of b's vectors that are in use, and how many */
    int32_t *sums;              /* a's vectors by those, for each plane */
    void *x;
    int64_t rows, cols, ld, row, col;
    struct number alpha, beta;
    int *verdict;
};

ON_BOTH_SIDES int planes_a_modulus(yoke_type type)
{
    return is_complex(type) ? 3 : 1;
}

/* Plane 0 has the magnitudes. */
ON_BOTH_SIDES int8_t *plane_of(struct residue_panel panel, int plane)
{
    return (int8_t *)panel.data +
           panel.vectors * (sizeof(struct vector_facts) + plane * panel.depth);
}

ON_BOTH_SIDES int8_t *strip_of_plane(const struct residue_work *w)
{
    return plane_of(w->b, w->plane) + w->strip_start * w->b.depth;
}

/* The moduli's constants then stand in the instructions. */
#ifdef __CUDACC__
#define UNROLLED _Pragma("unroll")
#else
#define UNROLLED
#endif

/* For x under 2^24, where the quotient is exact. */
ELEMENT_FUNCTION uint32_t remainder_of(uint32_t x, const struct modulus *m)
{
    return x - (uint32_t)((uint64_t)x * m->reciprocal >> 32) * m->value;
}

ELEMENT_FUNCTION uint32_t add_products_of_bytes(uint32_t x, uint32_t y, uint32_t sum)
{
#ifdef __CUDACC__
    return __dp4a(x, y, sum);
#else
    for (int shift = 0; shift < 32; shift += 8)
        sum += (x >> shift & 0xff) * (y >> shift & 0xff);
    return sum;
#endif
}

/* Congruent to x + 128, at least 128, and under 2^20. */
ELEMENT_FUNCTION uint32_t folded_term(int64_t x, const struct modulus *m)
{
    const uint64_t biased = (uint64_t)x ^ UINT64_C(1) << 63;
    return add_products_of_bytes(
        (uint32_t)biased, m->of_bytes[0],
        add_products_of_bytes((uint32_t)(biased >> 32), m->of_bytes[1], m->offset));
}

/* Congruent to x, and under 2^18. */
ELEMENT_FUNCTION uint32_t folded_sum(int32_t x, const struct modulus *m)
{
    return add_products_of_bytes((uint32_t)x ^ UINT32_C(1) << 31, m->of_bytes[0], m->of_sign);
}

/* ---- A vector takes three passes: for its largest part, for its norms, and for its residues. */

/* NaN counts as infinity. */
ELEMENT_FUNCTION double largest_part_of(struct number x)
{
    return isnan(x.re) || isnan(x.im) ? INFINITY : fmax(fabs(x.re), fabs(x.im));
}

struct vector_sums {
    double squares, magnitudes, largest, nonzeros;
};

/* Brings the largest part to between 1 and 2; or everything to 0 if the vector is refused. */
ELEMENT_FUNCTION double first_scale(double largest_part)
{
    return largest_part >= 0x1p-900 && largest_part <= 0x1p900 ? ldexp(1.0, -ilogb(largest_part))
                                                               : 0;
}

ELEMENT_FUNCTION double magnitude_at(struct number x, double scale)
{
    x = number_of(x.re * scale, x.im * scale);
    return x.im == 0 ? fabs(x.re) : sqrt(x.re * x.re + x.im * x.im);
}

ELEMENT_FUNCTION void add_to_sums(struct vector_sums *sums, struct number x, double scale)
{
    const double size = magnitude_at(x, scale);
    sums->squares += size * size;
    sums->magnitudes += size;
    sums->largest = fmax(sums->largest, size);
    sums->nonzeros += !is_zero(x);
}

/* The margins cover the rounding of these sums. */
ELEMENT_FUNCTION struct vector_facts facts_from(const struct basis *basis, double largest_part,
                                                struct vector_sums sums)
{
    struct vector_facts facts = {0, 1, 0, (int)sums.nonzeros, 0, RESIDUES_ACCEPTED};
    if (first_scale(largest_part) == 0) {
        if (largest_part != 0)
            facts.verdict = isinf(largest_part) ? RESIDUES_NOT_FINITE : RESIDUES_OUT_OF_RANGE;
        return facts;
    }
    const int raised = ilogb(basis->longest / sqrt(sums.squares));
    facts.exponent = ilogb(largest_part) - raised;
    facts.one_norm = ldexp(sums.magnitudes * (1 + 0x1p-30), raised);
    facts.coarse_unit = ldexp(sums.largest / 127.99, raised);
    return facts;
}

enum { TERMS_IN_WORD = 4 };

/* Returns whether any of those terms of x's column was rounded. */
ELEMENT_FUNCTION bool convert_terms(yoke_type type, const struct residue_work *w,
                                    struct vector_facts facts, int64_t vector, int64_t first)
{
    const double scale = ldexp(1.0, -facts.exponent), to_coarse = (1 - 0x1p-40) / facts.coarse_unit;
    const int parts = planes_a_modulus(type);
    const int64_t apart = w->a.vectors * w->a.depth / TERMS_IN_WORD;
    uint32_t *word = (uint32_t *)(plane_of(w->a, 0) + (w->col + vector) * w->a.depth + first),
             magnitudes = 0;
    int64_t re[TERMS_IN_WORD], im[TERMS_IN_WORD];
    bool is_rounded = false;
    for (int i = 0; i < TERMS_IN_WORD; i++) {
        const bool counts = first + i < w->rows && facts.verdict == RESIDUES_ACCEPTED;
        const struct number x =
            counts ? load(type, w->x, first + i + vector * w->ld) : number_of(0, 0);
        const struct number exact = number_of(x.re * scale, x.im * scale),
                            near = number_of(rint(exact.re), rint(exact.im));
        is_rounded |= near.re != exact.re || near.im != exact.im || (near.re == 0 && x.re != 0) ||
                      (near.im == 0 && x.im != 0);
        re[i] = (int64_t)near.re;
        im[i] = (int64_t)near.im;
        magnitudes |= (uint32_t)(magnitude_at(x, scale) * to_coarse) << 8 * i;
    }
    *word = magnitudes;
    UNROLLED
    for (int modulus = 0; modulus < MOST_MODULI; modulus++) {
        if (modulus == w->basis.count)
            break;
        const struct modulus *m = &w->basis.of[modulus];
        uint32_t words[3] = {0, 0, 0};
        for (int i = 0; i < TERMS_IN_WORD; i++) {
            const uint32_t of_re = folded_term(re[i], m), of_im = folded_term(im[i], m);
            words[0] += remainder_of(of_re, m) << 8 * i;
            words[1] += remainder_of(of_im, m) << 8 * i;
            words[2] += remainder_of(of_re + of_im - 128, m) << 8 * i;
        }
        /* Flipping a byte's top bit takes the 128 from it, as a signed number. */
        for (int part = 0; part < parts; part++)
            *(word += apart) = words[part] ^ 0x80808080U;
    }
    return is_rounded;
}

/* ---- An entry of the product */

ELEMENT_FUNCTION struct vector_facts facts_of(struct residue_panel panel, int64_t vector)
{
    return ((const struct vector_facts *)panel.data)[vector];
}

ELEMENT_FUNCTION int verdict_on_entry(yoke_type type, const struct residue_work *w, int64_t i,
                                      int64_t j)
{
    const struct vector_facts a = facts_of(w->a, i), b = facts_of(w->b, j);
    const double least = w->sums[i + j * w->a.vectors] * a.coarse_unit * b.coarse_unit;
    const int terms = a.nonzeros < b.nonzeros ? a.nonzeros : b.nonzeros;
    if (a.verdict != RESIDUES_ACCEPTED || b.verdict != RESIDUES_ACCEPTED || terms == 0)
        return a.verdict != RESIDUES_ACCEPTED ? a.verdict : b.verdict;
    const int exponent = a.exponent + b.exponent;
    if (exponent < (is_single(type) ? FLT_MIN_EXP : DBL_MIN_EXP) ||
        exponent + w->basis.bits >= (is_single(type) ? FLT_MAX_EXP : DBL_MAX_EXP))
        return RESIDUES_OUT_OF_RANGE;
    const double half = planes_a_modulus(type) > 1 ? 0.7072 : 0.5;
    const double of_a = a.is_rounded ? half : 0, of_b = b.is_rounded ? half : 0;
    const double error = of_b * a.one_norm + of_a * (b.one_norm + of_b * b.nonzeros);
    const double allowed =
        (sqrtf((float)terms) - 1) * (is_single(type) ? 0x1p-24 : 0x1p-53) * least;
    return error <= allowed * (1 - 0x1p-16) ? RESIDUES_ACCEPTED : RESIDUES_NOT_PROVED;
}

ELEMENT_FUNCTION int bits_in(uint64_t x)
{
#ifdef __CUDACC__
    return 64 - __clzll((long long)x);
#else
    return x ? 64 - __builtin_clzll(x) : 0;
#endif
}

/* The Chinese remainder theorem's sum, and how many times the moduli's product is in it. */
struct weighted_sum {
    uint64_t limbs[LIMBS - 1], turns;
    uint32_t top_limb;
};

ELEMENT_FUNCTION void add_weighted(yoke_type type, struct weighted_sum *total, int32_t sum,
                                   const struct modulus *m)
{
    const uint32_t folded = folded_sum(sum, m);
    for (int limb = 0; limb < (is_single(type) ? 2 : LIMBS - 1); limb++)
        total->limbs[limb] += (uint64_t)m->weight[limb] * folded;
    total->top_limb += is_single(type) ? 0 : m->weight[LIMBS - 1] * folded;
    total->turns += (uint64_t)m->fraction * folded;
}

/* With one rounding. The sum wraps around, but what is left of it fits. */
ELEMENT_FUNCTION double rebuilt(const struct basis *basis, struct weighted_sum total, int exponent)
{
    uint128 sum = -basis->product * (uint32_t)((total.turns + (UINT64_C(1) << 31)) >> 32);
    for (int limb = 0; limb < LIMBS; limb++)
        sum += (uint128)(limb < LIMBS - 1 ? total.limbs[limb] : total.top_limb) << 32 * limb;
    const bool is_negative = sum >> 127;
    const uint128 size = is_negative ? -sum : sum;
    const uint64_t high = (uint64_t)(size >> 64), low = (uint64_t)size;
    const int dropped = bits_in(high);
    const uint64_t top =
        high << 1 << (63 - dropped) | low >> dropped | (low << 1 << (63 - dropped) != 0);
    return ldexp(is_negative ? -(double)top : (double)top, exponent + dropped);
}

/* The three complex sums are of the real parts, of the imaginary ones, and of both added. All is
 * loaded first, so that the loads overlap. Moduli past the count have no weight. */
ELEMENT_FUNCTION void rebuild_entry(yoke_type type, const struct residue_work *w, int64_t i,
                                    int64_t j)
{
    const int most = is_single(type) ? SINGLE_MODULI : MOST_MODULI, parts = planes_a_modulus(type);
    const int64_t apart = w->a.vectors * w->strip;
    const int32_t *sum = w->sums + w->row + i + (w->col + j - w->strip_start) * w->a.vectors;
    int32_t sums[MOST_MODULI][3] = {{0}};
    UNROLLED
    for (int plane = 0; plane < most * parts; plane++, sum += apart)
        if (plane / parts < DOUBLE_MODULI || plane / parts < w->basis.count)
            sums[plane / parts][plane % parts] = *sum;
    const int exponent = facts_of(w->a, w->row + i).exponent + facts_of(w->b, w->col + j).exponent;
    const struct number old = is_zero(w->beta) ? number_of(0, 0) : load(type, w->x, i + j * w->ld);
    struct weighted_sum re = {{0}, 0, 0}, im = re;
    UNROLLED
    for (int modulus = 0; modulus < most; modulus++) {
        if (modulus == DOUBLE_MODULI && w->basis.count == DOUBLE_MODULI)
            break;
        const int32_t *of = sums[modulus];
        add_weighted(type, &re, of[0] - of[1], &w->basis.of[modulus]);
        add_weighted(type, &im, of[2] - of[0] - of[1], &w->basis.of[modulus]);
    }
    struct number x = times(w->alpha, number_of(rebuilt(&w->basis, re, exponent),
                                                parts > 1 ? rebuilt(&w->basis, im, exponent) : 0));
    if (!is_zero(w->beta)) {
        const struct number kept = times(w->beta, old);
        x = number_of(x.re + kept.re, x.im + kept.im);
    }
    store(type, w->x, i + j * w->ld, x);
}

#ifndef __CUDACC__
static inline void convert_vector_on_host(const struct residue_work *w, int64_t vector)
{
    double largest = 0;
    for (int64_t i = 0; i < w->rows; i++)
        largest = fmax(largest, largest_part_of(load(w->type, w->x, i + vector * w->ld)));
    struct vector_sums sums = {0};
    for (int64_t i = 0; i < w->rows; i++)
        add_to_sums(&sums, load(w->type, w->x, i + vector * w->ld), first_scale(largest));
    struct vector_facts facts = facts_from(&w->basis, largest, sums);
    for (int64_t i = 0; i < w->a.depth; i += TERMS_IN_WORD)
        facts.is_rounded |= convert_terms(w->type, w, facts, vector, i);
    ((struct vector_facts *)w->a.data)[w->col + vector] = facts;
}

static inline void multiply_planes_on_host(const int8_t *a, const int8_t *b, int64_t rows,
                                           int64_t cols, int64_t depth, int32_t *sums)
{
    for (int64_t j = 0; j < cols; j++)
        for (int64_t i = 0; i < rows; i++) {
            int32_t sum = 0;
            for (int64_t k = 0; k < depth; k++)
                sum += a[k + i * depth] * b[k + j * depth];
            sums[i + j * rows] = sum;
        }
}

/* For the cores, which do this only so that it can be tested without a GPU. */
static inline void take_residue_step_on_host(const struct residue_work *w)
{
    if (w->step == MULTIPLY_PLANES) {
        multiply_planes_on_host(plane_of(w->a, w->plane), strip_of_plane(w), w->a.vectors, w->strip,
                                w->a.depth, w->sums);
        return;
    }
    for (int64_t j = 0; j < w->cols; j++) {
        if (w->step == CONVERT_VECTORS)
            convert_vector_on_host(w, j);
        for (int64_t i = 0; w->step == GUARD_ENTRIES && i < w->rows && !*w->verdict; i++)
            *w->verdict = verdict_on_entry(w->type, w, i, j);
        for (int64_t i = 0; w->step == REBUILD_ENTRIES && i < w->rows; i++)
            rebuild_entry(w->type, w, i, j);
    }
}
#endif
