/* Solves a system of two equations.
 *
 *     cc first.c $(pkg-config --cflags --libs yoke) && ./a.out
 */
#include <stdio.h>
#include <yoke.h>

int main(void)
{
    double a[] = {4, 2, 2, 3}, b[] = {8, 8};
    yoke_matrix *A = yoke_wrap(YOKE_F64, YOKE_COL_MAJOR, 2, 2, a, 2);
    yoke_matrix *B = yoke_wrap(YOKE_F64, YOKE_COL_MAJOR, 2, 1, b, 2);
    yoke_release(yoke_potrf(YOKE_LOWER, A));
    yoke_future *solved = yoke_potrs(YOKE_LOWER, A, B); /* both return at once */
    if (yoke_wait(solved) != YOKE_OK)
        fprintf(stderr, "%s\n", yoke_message(solved));
    else
        printf("%g %g\n", b[0], b[1]); /* 1 2 */
    yoke_release(solved);
    return (yoke_unwrap(A) | yoke_unwrap(B)) != YOKE_OK;
}
