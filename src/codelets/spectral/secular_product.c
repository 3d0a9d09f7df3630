/* Seen from a pole that is far from a cluster of roots, 1 / (pole - root) is a smooth function of
 * the root. So it is interpolated in Chebyshev points, which then stand in for the whole cluster,
 * as in a fast multipole method with one level. That saves four fifths of those flops.
 *
 * At 3/4 of the cluster's width or more, each point gains a factor of 4.79. So every entry of the
 * matrix keeps a relative error below the type's rounding. */
#include "secular_product.h"

#include "codelets/common/elements.h"
#include "codelets/spectral/simd/simd.h"

enum { CLUSTER = 128, MOST_TERMS = 2 * CLUSTER };
static const double FAR = 0.75;

static int64_t points_for(yoke_type type)
{
    return is_single(type) ? MOST_POINTS / 2 : MOST_POINTS;
}

/* Its roots lie within half_width of origin + middle. */
struct cluster {
    double origin, middle, half_width;
};

static double offset_from(const struct merge *m, double origin, int64_t root)
{
    return (m->origins[root] - origin) + m->offsets[root];
}

static struct cluster cluster_at(const struct merge *m, int64_t index)
{
    const int64_t first = index * CLUSTER;
    const double origin = m->origins[first], low = m->offsets[first],
                 high = offset_from(m, origin, first + CLUSTER - 1);
    return (struct cluster){origin, (low + high) / 2, (high - low) / 2};
}

static void form_column(const struct merge *m, double origin, double offset, double factor,
                        int64_t first, struct block column)
{
    double entries[SECULAR_ROWS];
    simd->secular_vector(column.rows, m->poles + first, m->z + first, origin, offset, factor,
                         is_single(column.type) ? entries : (double *)column.data);
    if (is_single(column.type))
#pragma omp simd
        for (int64_t i = 0; i < column.rows; i++)
            ((float *)column.data)[i] = (float)entries[i];
}

void form_secular_vector(const struct merge *m, int64_t root, int64_t first, struct block to,
                         int64_t j)
{
    form_column(m, m->origins[root], m->offsets[root], m->factors[root], first,
                block_part(to, 0, j, to.rows, 1));
}

struct secular_workspace secular_workspace_for(struct sequence *s, struct block x)
{
    const int64_t points = points_for(x.type);
    struct secular_workspace workspace = {
        sequence_workspace(s, x.type, SECULAR_ROWS, smaller(x.rows, MOST_TERMS)),
        .moments = sequence_workspace(s, x.type, x.rows / CLUSTER * points, x.cols)};
    for (int64_t i = 0; i < points; i++) {
        const double angle = M_PI * ((double)i + 0.5) / (double)points;
        workspace.points[i] = cos(angle);
        workspace.weights[i] = i % 2 ? -sin(angle) : sin(angle);
    }
    return workspace;
}

/* Each point gets the cluster's rows of x, times its Lagrange polynomial at their roots. */
static void find_moments(const struct secular_product *p, int64_t index)
{
    const int64_t points = points_for(p->x.type), first = index * CLUSTER;
    const struct cluster cluster = cluster_at(p->m, index);
    const struct block shares = block_part(p->workspace.factor, 0, 0, points, CLUSTER);
    for (int64_t j = 0; j < CLUSTER; j++) {
        const double at =
            (offset_from(p->m, cluster.origin, first + j) - cluster.middle) / cluster.half_width;
        double terms[MOST_POINTS], total = 0;
        for (int64_t i = 0; i < points; i++) {
            const double distance = at - p->workspace.points[i];
            total += terms[i] = p->workspace.weights[i] / (distance != 0 ? distance : 1e-30);
        }
        const double factor = p->m->factors[first + j] / total;
        for (int64_t i = 0; i < points; i++)
            store(shares.type, shares.data, i + j * shares.ld, number_of(factor * terms[i], 0));
    }
    sequence_gemm(p->steps, 1, shares, block_part(p->x, first, 0, CLUSTER, p->x.cols), 0,
                  block_part(p->workspace.moments, index * points, 0, points, p->x.cols));
}

struct secular_product secular_product_begin(struct sequence *s, const struct merge *m,
                                             struct block x, struct secular_workspace workspace)
{
    const struct secular_product p = {s, m, x, workspace,
                                      m->kept < 4 * CLUSTER ? 0 : m->kept / CLUSTER};
    for (int64_t index = 0; index < p.clusters; index++)
        find_moments(&p, index);
    return p;
}

static bool is_far(const struct secular_product *p, int64_t index, struct span rows)
{
    if (index >= p->clusters)
        return false;
    const struct cluster cluster = cluster_at(p->m, index);
    const double reach = (1 + 2 * FAR) * cluster.half_width;
    return p->m->poles[rows.first] - cluster.origin > cluster.middle + reach ||
           p->m->poles[rows.end - 1] - cluster.origin < cluster.middle - reach;
}

/* Appends the cluster's columns to the factor, and returns how many it then has. */
static int64_t add_terms(const struct secular_product *p, int64_t index, bool by_points,
                         struct span rows, int64_t terms)
{
    const struct block factor = block_part(p->workspace.factor, 0, 0, length_of(rows), MOST_TERMS);
    if (!by_points) {
        for (int64_t root = index * CLUSTER; root < smaller((index + 1) * CLUSTER, p->m->kept);
             root++)
            form_secular_vector(p->m, root, rows.first, factor, terms++);
        return terms;
    }
    const struct cluster cluster = cluster_at(p->m, index);
    for (int64_t i = 0; i < points_for(factor.type); i++)
        form_column(p->m, cluster.origin,
                    cluster.middle + cluster.half_width * p->workspace.points[i], 1, rows.first,
                    block_part(factor, 0, terms++, factor.rows, 1));
    return terms;
}

/* Clusters in a row that are all far, or all near, make one gemm. */
void secular_product_rows(const struct secular_product *p, int64_t first, struct block rows)
{
    const struct span span = {first, first + rows.rows};
    const int64_t count = divide_up(p->m->kept, CLUSTER);
    for (int64_t index = 0; index < count;) {
        const bool by_points = is_far(p, index, span);
        const int64_t start = index, each = by_points ? points_for(rows.type) : CLUSTER;
        int64_t terms = 0;
        while (index < count && terms + each <= MOST_TERMS && is_far(p, index, span) == by_points)
            terms = add_terms(p, index++, by_points, span, terms);
        sequence_gemm(
            p->steps, 1, block_part(p->workspace.factor, 0, 0, rows.rows, terms),
            block_part(by_points ? p->workspace.moments : p->x, start * each, 0, terms, rows.cols),
            start > 0, rows);
    }
}
