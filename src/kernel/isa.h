/* Choosing among instruction sets at run time.
 *
 * Every other .c file in this folder is compiled once per instruction set, with KERNEL_AVX2 or
 * KERNEL_AVX512 defined or neither, and defines one table of functions named KERNEL_TABLE(topic).
 * Its header says KERNEL_DECLARE(TableType, topic), which gives topic_kernels(isa).
 *
 * avx2 includes BMI1, BMI2, LZCNT, POPCNT, FMA, F16C and PCLMUL; avx512 adds F, BW, CD, DQ, VL,
 * VBMI and VBMI2. */
#pragma once

#include "base/runtime.h"

const char *isa_name(Isa isa);
bool isa_is_supported(Isa isa);
/* The one called `name`, or for NULL or "" the best that this processor has. */
Status isa_choose(const char *name, Isa *isa, Error *err);

#if defined(KERNEL_AVX512)
#define KERNEL_TABLE(topic) topic##_avx512
#elif defined(KERNEL_AVX2)
#define KERNEL_TABLE(topic) topic##_avx2
#else
#define KERNEL_TABLE(topic) topic##_portable
#endif

#if defined(__x86_64__)
#define KERNEL_PICK(topic, isa) \
    ((isa) == ISA_AVX512 ? &topic##_avx512 : (isa) == ISA_AVX2 ? &topic##_avx2 : &topic##_portable)
#else
#define KERNEL_PICK(topic, isa) ((void)(isa), &topic##_portable)
#endif

#define KERNEL_DECLARE(Table, topic)                      \
    extern const Table topic##_portable;                  \
    extern const Table topic##_avx2;                      \
    extern const Table topic##_avx512;                    \
    static inline const Table *topic##_kernels(Isa isa) { \
        return KERNEL_PICK(topic, isa);                   \
    }                                                     \
    extern const Table topic##_avx512
