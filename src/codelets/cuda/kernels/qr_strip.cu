/* Householder QR of a strip, with its T. A lane holds a column of its warp's square, so its product
 * with another column needs no other lane's help.
 *
 * Call x the part of column j below the diagonal. It is scaled by a power of two before it is
 * squared: first each warp's by itself, then all alike. */
#include "strip.cuh"

/* How a partial result, x^H times every column, was scaled. */
struct scaling {
    int16_t level;  /* the exponent that x was divided by, minus ALL_ZERO */
    int16_t column; /* j, whose product has that factor twice */
};

/* The exponent below that of the least subnormal number. */
template <typename Value> constexpr int ALL_ZERO = -MOST_EXPONENT<Value> - FRACTION_BITS<Value>;

/* Scales entries to about 1 / sqrt(count), like v's, so that their products with another column
 * overflow only if its norm does. Subnormal ones are raised as far, or their products with a tiny
 * column would underflow. */
template <typename Value> INLINE int level_of(Value x, int count)
{
    const int exponent =
        max(ALL_ZERO<Value> + 1, min(ilogb(largest_part(x)), MOST_EXPONENT<Value>));
    const bool is_zero = re(x) == 0 && im(x) == 0; /* which NaN is not */
    return is_zero ? 0 : exponent + (32 - __clz(count)) / 2 - ALL_ZERO<Value>;
}

/* In two steps, since the whole factor may be out of range. */
template <typename Value> INLINE Value scaled(Value x, int level)
{
    const int exponent = -(level + ALL_ZERO<Value>), half = exponent >> 1;
    return x * power_of_two<Value>(half) * power_of_two<Value>(exponent - half);
}

/* A lane's product, as if x had been scaled for that higher level. */
template <typename Value> INLINE Value at_level(Value product, scaling note, int level)
{
    const int exponent = (note.level - level) * (my_lane() == note.column ? 2 : 1);
    return product * power_of_two<Value>(exponent);
}

template <typename Value>
INLINE lane_partial<Value, scaling> merged(lane_partial<Value, scaling> a,
                                           lane_partial<Value, scaling> b)
{
    const scaling note = a.note.level > b.note.level ? a.note : b.note;
    return {at_level(a.entry, a.note, note.level) + at_level(b.entry, b.note, note.level), note};
}

template <typename Value>
INLINE lane_partial<Value, scaling> reduced(const partial<Value, scaling> *table)
{
    const int level = warp_max((int)table[min(my_lane(), warps_in_block() - 1)].note.level);
    Value sum = {};
#pragma unroll 1
    for (int first = 0; first < warps_in_block(); first += LEAST_THREADS / WARP)
#pragma unroll
        for (int warp = first; warp < first + LEAST_THREADS / WARP; warp++)
            sum = sum + at_level(table[warp].row[my_lane()], table[warp].note, level);
    return {sum, {(int16_t)level, table[0].note.column}};
}

/* v = scaled(x, level) * factor. The other fields are for the lane's column. */
template <typename Value> struct reflector {
    int level;
    Value factor;
    Value multiple; /* of v, to subtract from it */
    Value for_r;    /* in row j */
    Value for_t;    /* in column j, before finish_t: V^H v, and then tau */
};

template <typename Value>
INLINE reflector<Value> reflector_for(lane_partial<Value, scaling> of_x, Value in_row, int j,
                                      int rows)
{
    const Value alpha = from_lane(in_row, j);
    const int level = max((int)of_x.note.level, level_of(alpha, rows));
    const Value sum = at_level(of_x.entry, of_x.note, level);
    const Real<Value> squares = re(from_lane(sum, j));
    if (of_x.note.level == 0 && im(alpha) == 0)
        return {level, {}, {}, in_row, my_lane() < j ? conjugated(in_row) : Value{}};
    const Real<Value> beta = -copysign(sqrt(squared(scaled(alpha, level)) + squares), re(alpha));
    const Value gap = scaled(alpha, level) - beta, tau = gap / -beta;
    const Value factor = conjugated(gap) / squared(gap);
    const Value product = in_row + conjugated(factor) * sum; /* v^H times the column */
    const Value multiple = conjugated(tau) * product;
    if (my_lane() == j)
        return {level, factor, value_of<Value>(-1),
                value_of<Value>(ldexp(beta, level + ALL_ZERO<Value>)), tau};
    return {level, factor, multiple, in_row - multiple,
            my_lane() < j ? conjugated(product) : Value{}};
}

template <typename Value, bool SPILLS> struct register_square {
    Value entries[STRIP]; /* of the lane's column; v, once that is known */
    Value x;              /* in the lane's row */
    Value *passing;       /* a column or a row, for all lanes to read */
    int top, end;

    __device__ register_square(const in_memory<Value> &a, Value *shared) : passing(shared)
    {
        top = my_thread_in_grid() - my_lane();
        end = min(top + STRIP, a.rows);
#pragma unroll
        for (int i = 0; i < STRIP; i++)
            entries[i] = a.or_zero(top + i, my_lane());
    }

    /* The first square drops its top row at each step, so that it stays below the diagonal. */
    __device__ Value pop_row()
    {
        const Value first = entries[0];
#pragma unroll
        for (int i = 0; i < STRIP; i++)
            entries[i] = i + 1 < STRIP ? entries[i + 1] : Value{};
        top++;
        return first;
    }

    __device__ void pass(Value of_lane) const
    {
        __syncwarp();
        passing[my_lane()] = of_lane;
        __syncwarp();
    }

    __device__ void take_x(int j)
    {
        __syncwarp();
        if (my_lane() == j) {
#pragma unroll
            for (int i = 0; i < STRIP; i++)
                passing[i] = entries[i], entries[i] = Value{};
        }
        __syncwarp();
        x = top + my_lane() < end ? passing[my_lane()] : Value{};
    }

    __device__ void multiply(const in_memory<Value> &a, int j, partial<Value, scaling> &to) const
    {
        enum { CHAINS = 4 };
        int level = level_of(x, a.rows);
        for_each_spilled<SPILLS>(a.rows,
                                 [&](int i) { level = max(level, level_of(a.at(i, j), a.rows)); });
        level = warp_max(level);
        pass(conjugated(scaled(x, level)));
        const Real<Value> squares = warp_sum(squared(scaled(x, level)), my_lane());
        Value sums[CHAINS] = {};
#pragma unroll
        for (int i = 0; i < STRIP; i++)
            sums[i % CHAINS] = sums[i % CHAINS] + passing[i] * entries[i];
        Value sum =
            my_lane() == j ? value_of<Value>(squares) : sums[0] + sums[1] + (sums[2] + sums[3]);
        for (int k = 0; SPILLS && k < a.width; k++) {
            Value spilled = {};
            for_each_spilled<SPILLS>(a.rows, [&](int i) {
                const Value of_x = scaled(a.at(i, j), level);
                spilled = spilled + conjugated(of_x) * (k == j ? of_x : a.at(i, k));
            });
            spilled = warp_sum(spilled, my_lane());
            sum = my_lane() == k ? sum + spilled : sum;
        }
        to.row[my_lane()] = sum;
        if (my_lane() == 0)
            to.note = {(int16_t)level, (int16_t)j};
    }

    __device__ void reflect(const in_memory<Value> &a, int j, const reflector<Value> &h)
    {
        const Value v = scaled(x, h.level) * h.factor;
        pass(v);
        if (top + my_lane() < end)
            a.at(top + my_lane(), j) = v;
        if (my_lane() >= j) {
#pragma unroll
            for (int i = 0; i < STRIP; i++)
                entries[i] = entries[i] - passing[i] * h.multiple;
        }
        if (!SPILLS)
            return;
        pass(h.multiple);
        for_each_spilled<SPILLS>(a.rows, [&](int i) {
            a.eliminate(i, j, scaled(a.at(i, j), h.level) * h.factor, passing + j);
        });
    }
};

/* By one warp, a lane for each row: T(0:j, j) = -tau T(0:j, 0:j) V^H v */
template <typename Value>
INLINE void finish_t(const struct strip &strip, int j, Value (*t)[STRIP + 1])
{
    const int i = my_lane();
    Value sum = {};
#pragma unroll 4
    for (int k = 0; k < j; k++)
        sum = sum - t[i][k] * t[k][j];
    __syncwarp();
    if (i < j)
        t[i][j] = sum * t[j][j];
    if (i <= j)
        ((Value *)strip.t)[strip.first + i + (strip.first + j) * strip.ldt] = t[i][j];
    __syncwarp();
}

template <typename Value> INLINE Value &in_r(const struct strip &strip, int i, int k)
{
    return ((Value *)strip.r)[strip.first + i + (strip.first + k) * strip.ldr];
}

template <typename Value> INLINE void move_r_above(const struct strip &strip)
{
    enum { AT_ONCE = 8, BANDS = STRIP / AT_ONCE };
    const in_memory<Value> a(strip);
#pragma unroll 1
    for (int part = my_thread_in_grid(); part < strip.first * BANDS; part += threads_in_grid()) {
        const int i = part % strip.first - strip.first, left = part / strip.first * AT_ONCE;
        Value row[AT_ONCE];
#pragma unroll
        for (int k = 0; k < AT_ONCE; k++)
            row[k] = a.at(i, min(left + k, a.width - 1));
#pragma unroll
        for (int k = 0; k < AT_ONCE; k++)
            if (left + k < a.width)
                in_r<Value>(strip, i, left + k) = row[k], a.at(i, left + k) = Value{};
    }
}

/* While a block's first warp posts its partial result, these finish T and fetch the diagonal
 * row. */
enum { T_WARP = 1, DIAGONAL_WARP = 2 };

template <typename Value, bool SPILLS>
static __global__ void __launch_bounds__(MOST_THREADS<Value>) factor(struct strip strip)
{
    __shared__ __align__(16) Value passing[MOST_WARPS<Value>][STRIP];
    __shared__ Value diagonal_rows[2][STRIP], t[STRIP][STRIP + 1];
    const in_memory<Value> a(strip);
    const int lane = my_lane();
    const bool has_diagonal = my_thread_in_grid() < WARP;
    const bool makes_t = my_thread_in_grid() / WARP == T_WARP;
    move_r_above<Value>(strip);
    register_square<Value, SPILLS> square(a, passing[my_warp()]);
#pragma unroll 1
    for (int j = 0; j < a.width; j++) {
        const reduction<Value, scaling> all(strip, j);
        Value &in_row = diagonal_rows[j % 2][lane];
        if (has_diagonal)
            all.shared_board->diagonal_row.post(lane, in_row = square.pop_row(), all.stamp);
        square.take_x(j);
        square.multiply(a, j, all.mine());
        all.open();
        if (makes_t && j > 0)
            finish_t<Value>(strip, j - 1, t);
        for (bool due = blockIdx.x > 0 && my_warp() == DIAGONAL_WARP; __any_sync(ALL_LANES, due);)
            due = !all.shared_board->diagonal_row.read(lane, &in_row, all.stamp);
        const lane_partial<Value, scaling> of_x = reduced(all.close());
        const reflector<Value> h = reflector_for(of_x, in_row, j, a.rows);
        square.reflect(a, j, h);
        if (has_diagonal)
            t[lane][j] = h.for_t;
        if (has_diagonal && lane >= j && lane < a.width) {
            in_r<Value>(strip, j, lane) = h.for_r;
            a.at(j, lane) = value_of<Value>(lane == j ? 1 : 0);
        }
    }
    __syncthreads();
    if (makes_t)
        finish_t<Value>(strip, a.width - 1, t);
}

template <typename Value> static const char *launch(struct strip strip, void *stream)
{
    return launch_strip<Value>(factor<Value, false>, factor<Value, true>, strip, stream);
}

const char *launch_qr_strip(struct strip strip, void *stream)
{
    strip_launch *const by_type[] = {launch<float>, launch<double>, launch<float2>,
                                     launch<double2>};
    return by_type[strip.type - YOKE_F32](strip, stream);
}
