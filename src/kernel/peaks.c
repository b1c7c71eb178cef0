#include "kernel/peaks.h"

#define SPECIALISED static inline __attribute__((always_inline))

/* `infinity` is that value's bits, or 0 for an integer. Calls give it, and if they can `stride`, as
 * constants, so that each becomes a loop of its own for the vectoriser. */
#define DEFINE_WIDTH(BITS)                                                                         \
    SPECIALISED int##BITS##_t score_##BITS(const char *at, int64_t infinity, int64_t flip) {       \
        int##BITS##_t bits;                                                                        \
        memcpy(&bits, at, sizeof bits);                                                            \
        const uint##BITS##_t word = (uint##BITS##_t)bits;                                          \
        const uint##BITS##_t value =                                                               \
            infinity && bits < 0 ? (uint##BITS##_t)INT##BITS##_MIN - word : word;                  \
        /* This lifts the best number to the very top, and any NaN above it round to the bottom.   \
         */                                                                                        \
        const uint##BITS##_t lift =                                                                \
            infinity ? (uint##BITS##_t)(INT##BITS##_MAX - infinity - flip) : 0;                    \
        return (int##BITS##_t)((value ^ (uint##BITS##_t)flip) + lift);                             \
    }                                                                                              \
                                                                                                   \
    SPECIALISED void peaks_##BITS(const char *from, size_t stride, int64_t infinity, int64_t flip, \
                                  size_t size, size_t count, int64_t *restrict peaks) {            \
        if (size == 1) {                                                                           \
            for (size_t i = 0; i < count; i++) {                                                   \
                peaks[i] = (int64_t)score_##BITS(from + i * stride, infinity, flip);               \
            }                                                                                      \
            return;                                                                                \
        }                                                                                          \
        const size_t part = count / PEAK_STREAMS;                                                  \
        for (size_t block = 0; block < part; block++) {                                            \
            int##BITS##_t best[] = {INT##BITS##_MIN, INT##BITS##_MIN, INT##BITS##_MIN,             \
                                    INT##BITS##_MIN};                                              \
            for (size_t i = block * size; i < (block + 1) * size; i++) {                           \
                _Pragma("GCC unroll 4") for (size_t s = 0; s < PEAK_STREAMS; s++) {                \
                    const int##BITS##_t score =                                                    \
                        score_##BITS(from + (s * part * size + i) * stride, infinity, flip);       \
                    best[s] = score > best[s] ? score : best[s];                                   \
                }                                                                                  \
            }                                                                                      \
            _Pragma("GCC unroll 4") for (size_t s = 0; s < PEAK_STREAMS; s++) {                    \
                peaks[s * part + block] = (int64_t)best[s];                                        \
            }                                                                                      \
        }                                                                                          \
    }                                                                                              \
                                                                                                   \
    SPECIALISED void run_##BITS(Contest contest, int64_t infinity, size_t size, size_t count,      \
                                int64_t *peaks) {                                                  \
        const bool is_unsigned = contest.type >= MACHINE_U8 && contest.type <= MACHINE_U64;        \
        const int64_t flip =                                                                       \
            (is_unsigned ? INT##BITS##_MIN : 0) ^ (contest.largest_wins ? 0 : -1);                 \
        const Strided from = contest.elements;                                                     \
        if (from.stride == sizeof(int##BITS##_t)) {                                                \
            peaks_##BITS(from.bytes, sizeof(int##BITS##_t), infinity, flip, size, count, peaks);   \
        } else {                                                                                   \
            peaks_##BITS(from.bytes, from.stride, infinity, flip, size, count, peaks);             \
        }                                                                                          \
    }

/* NOLINTBEGIN(bugprone-narrowing-conversions): C widens the narrow types in between. */
DEFINE_WIDTH(8)
DEFINE_WIDTH(16)
DEFINE_WIDTH(32)
DEFINE_WIDTH(64)
/* NOLINTEND(bugprone-narrowing-conversions) */

static void find_peaks(Contest contest, size_t size, size_t count, int64_t *peaks) {
    switch (contest.type) {
    case MACHINE_I8:
    case MACHINE_U8:
        run_8(contest, 0, size, count, peaks);
        break;
    case MACHINE_I16:
    case MACHINE_U16:
        run_16(contest, 0, size, count, peaks);
        break;
    case MACHINE_I32:
    case MACHINE_U32:
        run_32(contest, 0, size, count, peaks);
        break;
    case MACHINE_F32:
        run_32(contest, F32_INFINITY, size, count, peaks);
        break;
    case MACHINE_F64:
        run_64(contest, F64_INFINITY, size, count, peaks);
        break;
    default:
        run_64(contest, 0, size, count, peaks);
    }
}

const PeakKernels KERNEL_TABLE(peak) = {find_peaks};
