/* Sizes and layouts, from a table or at random. */
#include "cases.h"

#include "runtime/base/types.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ROUNDINGS = 40 };

const struct setting settings[] = {
    {"ragged", 37, 29, 23, {{8, 8, 0, 0, 0, 0}, {8, 8, 0, 0, 0, 0}, {8, 8, 0, 0, 0, 0}}, true},
    {"one block, so ranks own nothing",
     7,
     5,
     3,
     {{64, 64, 1, 1, 0, 0}, {64, 64, 1, 1, 0, 0}, {64, 64, 0, 0, 0, 0}},
     true},
    {"views across unlike blocks",
     26,
     31,
     17,
     {{7, 5, 1, 0, 3, 9}, {4, 9, 0, 2, 5, 1}, {6, 6, 2, 1, 1, 2}},
     false},
    {"two blocks, from another rank",
     12,
     11,
     10,
     {{6, 6, 1, 1, 0, 0}, {6, 6, 1, 1, 0, 0}, {6, 6, 1, 1, 0, 0}},
     true},
    {"more blocks than a window holds",
     45,
     41,
     9,
     {{3, 3, 0, 1, 0, 0}, {3, 3, 0, 1, 0, 0}, {3, 3, 0, 0, 0, 0}},
     true},
};

struct trial t;

static void conclude(void)
{
    for (int i = 0; i < t.count; i++) {
        if (!t.differs[i])
            check_alike(t.yoke[i], t.other[i], t.roundings);
        give_back(t.yoke[i], YOKE_OK);
        give_back(t.other[i], YOKE_OK);
    }
    t.count = 0;
    t.roundings = ROUNDINGS;
    memset(t.differs, 0, sizeof t.differs);
}

static int up_to(int most)
{
    return rand_r(&world.seed) % (most + 1);
}

static const struct setting *random_setting(void)
{
    static struct setting made = {.name = "at random"};
    int block = 1 + up_to(7), row = up_to(5), col = up_to(5);
    made.m = 1 + up_to(44), made.n = 1 + up_to(44), made.k = 1 + up_to(44);
    made.suits_scalapack = up_to(1);
    for (int i = 0; i < LAYOUTS; i++) {
        struct layout *layout = &made.layouts[i];
        *layout = (struct layout){block, block, row, col, 0, 0};
        if (made.suits_scalapack)
            continue;
        layout->mb = 2 + up_to(7), layout->nb = 2 + up_to(7);
        layout->rsrc = up_to(5), layout->csrc = up_to(5);
        layout->top = up_to(20), layout->left = up_to(20);
    }
    return &made;
}

/* There are five settings and four types, so twenty cases in a row have every pair. */
bool next_case(const char *routine, int variants)
{
    enum { PAIRS = 20 };
    conclude();
    if (t.number >= larger(2L * variants, PAIRS)) {
        t.number = 0;
        return false;
    }
    t.setting = world.seed ? random_setting() : &settings[t.number % COUNT_OF(settings)];
    t.type = YOKE_F32 + (t.number + t.number / PAIRS + world.size) % 4;
    /* Every variant comes, but not always with the same type. */
    t.choices = (t.number + t.number / variants + world.rows) % variants;
    t.alpha = is_complex(t.type) ? 0.5 - 0.25 * I : 0.5;
    t.beta = t.number % 3 == 0 ? 0 : -1.5;
    snprintf(world.case_name, sizeof world.case_name, "%s %s, case %d, %s", routine,
             type_name(t.type), t.number, t.setting->name);
    t.number++;
    return true;
}

bool next_long_case(const char *routine, int variants)
{
    const int in_first = variants / 4;
    if (t.number == 0 && world.pass > 0)
        t.number = in_first;
    if (t.number < (world.pass > 0 ? variants : in_first))
        return next_case(routine, variants);
    conclude();
    t.number = 0;
    return false;
}

int choose(int count)
{
    int choice = t.choices % count;
    t.choices /= count;
    return choice;
}
