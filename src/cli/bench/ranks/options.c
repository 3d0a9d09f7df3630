/* Reads the command line of yoke bench ranks. Every rank parses the same words, so all agree. */
#include "options.h"

#include "cli/command.h"
#include "runtime/base/parse.h"

#include <getopt.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *const task_names[] = {"gemm", "potrf", "getrf", "syevd", "sygvx", NULL};

static const char help[] =
    "usage: mpirun -np RANKS yoke bench ranks gemm|potrf|getrf|syevd|sygvx [N] [OPTION]...\n"
    "\n"
    "Times an operation on distributed FP64 matrices of order N (default 4096) against ScaLAPACK,\n"
    "and verifies every result. It also gives the bytes sent, and the memory that a rank took.\n"
    "sygvx finds the lowest fifth. On one rank, it times Yoke without MPI too.\n"
    "\n"
    "  --grid RxC        the grid of ranks; by default the squarest that is not tall\n"
    "  --blocks LIST     block sizes, with commas between; by default 64,128,256,384,512,1024\n"
    "  --repeats R       timed runs at each, of which the best counts (default 3)\n"
    "  --dropin          call libyoke_scalapack, which may forward, in place of yoke_mpi.h\n"
    "  --baselines LIST  all (default), scalapack or none\n";

/* Returns how many there were, or 0 if the text is not such a list. */
static int read_numbers(char *text, const char *separators, int *numbers, int most)
{
    int count = 0;
    for (char *word; (word = strsep(&text, separators));) {
        int64_t number;
        if (!*word)
            continue;
        if (count == most || !parse_count(word, &number) || number > INT_MAX)
            return 0;
        numbers[count++] = (int)number;
    }
    return count;
}

/* Returns NULL, or what is wrong. */
static const char *take_option(int option, char *text, struct choices *choices)
{
    static const char *const baselines[] = {"none", "all", "scalapack", NULL};
    int sides[2] = {0};
    int64_t index = 0;
    bool good;
    switch (option) {
    case 'g':
        good = read_numbers(text, "xX ", sides, 2) == 2;
        choices->grid_rows = sides[0];
        choices->grid_cols = sides[1];
        return good ? NULL : "--grid must be two positive numbers, such as 2x3";
    case 'B':
        choices->block_count = read_numbers(text, ", ", choices->blocks, MOST_BLOCK_SIZES);
        return choices->block_count ? NULL : "--blocks must be from 1 to 16 positive numbers";
    case 'r':
        return read_numbers(text, " ", &choices->repeats, 1)
                   ? NULL
                   : "--repeats must be a positive number";
    case 'd':
        choices->through_dropin = true;
        return NULL;
    case 'b':
        good = parse_choice(text, baselines, &index);
        choices->with_scalapack = index > 0;
        return good ? NULL : "--baselines must be all, scalapack or none";
    default:
        return "an option is unknown or lacks its value; yoke bench ranks --help lists them";
    }
}

static const char *take_words(char **words, int count, struct choices *choices)
{
    int64_t task;
    if (count < 1 || count > 2 || !parse_choice(words[0], task_names, &task))
        return "bench ranks takes gemm, potrf, getrf, syevd or sygvx, and then an order";
    choices->task = (enum task)task;
    return count == 1 || read_numbers(words[1], " ", &choices->n, 1)
               ? NULL
               : "N must be a positive number";
}

int read_choices(int argc, char **argv, struct choices *choices)
{
    static const struct option known[] = {{"grid", required_argument, NULL, 'g'},
                                          {"blocks", required_argument, NULL, 'B'},
                                          {"repeats", required_argument, NULL, 'r'},
                                          {"baselines", required_argument, NULL, 'b'},
                                          {"dropin", no_argument, NULL, 'd'},
                                          {"help", no_argument, NULL, 'h'},
                                          {0}};
    int rank, size;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    *choices = (struct choices){
        PRODUCT, 4096, 1, size, 3, {64, 128, 256, 384, 512, 1024}, 6, .with_scalapack = true};
    for (int rows = 2; rows * rows <= size; rows++)
        if (size % rows == 0)
            choices->grid_rows = rows, choices->grid_cols = size / rows;
    const char *complaint = NULL;
    opterr = 0;
    for (int option; !complaint && (option = getopt_long(argc, argv, "", known, NULL)) != -1;) {
        if (option == 'h')
            return rank == 0 && fputs(help, stdout) < 0;
        complaint = take_option(option, optarg, choices);
    }
    complaint = complaint ? complaint : take_words(argv + optind, argc - optind, choices);
    if (complaint && rank == 0)
        fprintf(stderr, "yoke: %s\n", complaint);
    return complaint ? EXIT_USAGE : -1;
}
