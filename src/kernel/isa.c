#include "kernel/isa.h"

const char *isa_name(Isa isa) {
    static const char *const NAMES[ISA_COUNT] = {"portable", "avx2", "avx512"};
    return NAMES[isa];
}

bool isa_is_supported(Isa isa) {
#if defined(__x86_64__)
    /* Every processor with AVX2, BMI2 and FMA also has LZCNT and F16C. */
    const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
                      __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("fma") &&
                      __builtin_cpu_supports("pclmul") && __builtin_cpu_supports("popcnt");
    const bool avx512 = avx2 && __builtin_cpu_supports("avx512f") &&
                        __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512cd") &&
                        __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl") &&
                        __builtin_cpu_supports("avx512vbmi") &&
                        __builtin_cpu_supports("avx512vbmi2");
    return isa == ISA_PORTABLE || (isa == ISA_AVX2 ? avx2 : avx512);
#else
    return isa == ISA_PORTABLE;
#endif
}

Status isa_choose(const char *name, Isa *isa, Error *err) {
    const bool is_named = name && *name;
    for (int32_t i = ISA_COUNT - 1; i >= 0; i--) {
        *isa = (Isa)i;
        if (is_named ? strcmp(name, isa_name(*isa)) == 0 : isa_is_supported(*isa)) {
            return isa_is_supported(*isa)
                       ? OK
                       : fail_usage(err, "MPIMR_KERNEL is %s, which this processor lacks", name);
        }
    }
    return fail_usage(err, "MPIMR_KERNEL is \"%s\"; it can be portable, avx2 or avx512", name);
}
