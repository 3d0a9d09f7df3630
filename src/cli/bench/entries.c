/* Fills a job's matrices with their entries. */
#include "entries.h"

#include <string.h>

static void store_element(yoke_type type, void *data, int64_t at, double complex value)
{
    if (type == YOKE_F64)
        ((double *)data)[at] = creal(value);
    else if (type == YOKE_F32)
        ((float *)data)[at] = (float)creal(value);
    else if (type == YOKE_CF32)
        ((float complex *)data)[at] = (float complex)value;
    else
        ((double complex *)data)[at] = value;
}

static void fill_matrix(const struct job job, int which)
{
    const struct matrix *matrix = &job.matrices[which];
    if (matrix->is_one) {
        store_element(matrix->type, matrix->data, 0, 1);
        return;
    }
    if (matrix->type != job.type) {
        memset(matrix->data, 0, matrix_size(&job, which));
        for (int32_t i = 0; matrix->counts_up && i < matrix->rows; i++)
            ((int32_t *)matrix->data)[i] = i + 1;
        return;
    }
    int64_t runs = job.row_major ? matrix->rows : matrix->cols;
    int64_t length = job.row_major ? matrix->cols : matrix->rows;
#pragma omp parallel for firstprivate(job) if (runs > 1)
    for (int64_t run = 0; run < runs; run++)
        for (int64_t i = 0; i < length; i++)
            store_element(
                job.type, matrix->data, i + run * length,
                original_entry(&job, which, job.row_major ? run : i, job.row_major ? i : run));
}

void job_fill(struct job *job, bool row_major, bool all)
{
    all |= row_major != job->row_major;
    job->row_major = row_major;
    if (job->count) {
#pragma omp parallel for schedule(guided)
        for (int64_t i = 0; i < job->count; i++) {
            struct job item = job_item(job, i);
            job_fill(&item, row_major, all);
        }
        return;
    }
    for (int which = 0; which < MATRICES; which++)
        if (all || job->matrices[which].written)
            fill_matrix(*job, which);
}
