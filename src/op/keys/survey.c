#include "op/keys/survey.h"

#include "comm/comm.h"

void code_survey_note(CodeSurvey *survey, const Coder *coder, const int64_t *codes, size_t count) {
    const Coding coding = coder->coding;
    uint64_t *const seen = survey->seen;
    seen[SEEN_INTS] |= coding.kind & CODES_INT;
    seen[SEEN_REALS] |= coding.kind & CODES_REAL;
    seen[SEEN_UNSIGNED] |= coding.kind == CODES_UNSIGNED;
    seen[SEEN_MARKS] |= coding.marks_reals;
    seen[SEEN_SCALE] = max_u64(seen[SEEN_SCALE], coding.scale);
    for (size_t at = 0; coding.kind == CODES_INT && at < count; at += BATCH_ROWS) {
        const IntRange range =
            coder->kernels->code_range(codes + at, (uint32_t)min_u64(BATCH_ROWS, count - at));
        if (range.low <= range.high) {
            const int64_t magnitude =
                (range.high > -range.low ? range.high : -range.low) >> coding.marks_reals;
            seen[SEEN_BOUND] =
                max_u64(seen[SEEN_BOUND], (uint64_t)(magnitude / POWERS_OF_TEN[coding.scale]) + 1);
            extent_widen(seen + SEEN_EXTENT, range);
        }
    }
}

/* Such codes are the integers themselves, and need no rewriting. */
static bool is_plain(Coding coding) {
    return !coding.scale && !coding.marks_reals;
}

Coding code_survey_agree(CodeSurvey *survey, Runtime *runtime) {
    comm_combine(runtime, COMBINE_MAX, survey->seen, SEEN_COUNT);
    const uint64_t *const seen = survey->seen;
    const Coding coding = {(uint8_t)(seen[SEEN_INTS] | seen[SEEN_REALS]), (uint8_t)seen[SEEN_SCALE],
                           seen[SEEN_MARKS]};
    if (seen[SEEN_UNSIGNED]) {
        const bool fits =
            !seen[SEEN_REALS] && extent_range(seen + SEEN_EXTENT).low >= 0 && is_plain(coding);
        return (Coding){.kind = fits ? CODES_UNSIGNED : CODES_WIDE};
    }
    const uint64_t limit =
        (uint64_t)(INT64_MAX / POWERS_OF_TEN[coding.scale]) >> coding.marks_reals;
    return coding.kind == CODES_WIDE || (seen[SEEN_BOUND] >= limit && !is_plain(coding))
               ? (Coding){.kind = CODES_WIDE}
               : coding;
}

IntRange code_survey_range(const CodeSurvey *survey, Coding agreed) {
    if (agreed.kind > CODES_INT) {
        return (IntRange){CODE_MISSING + 1, INT64_MAX};
    }
    if (is_plain(agreed) && survey->seen[SEEN_BOUND]) {
        return extent_range(survey->seen + SEEN_EXTENT);
    }
    const int64_t bound = (int64_t)survey->seen[SEEN_BOUND] * POWERS_OF_TEN[agreed.scale]
                          << agreed.marks_reals;
    return (IntRange){-bound, bound};
}
