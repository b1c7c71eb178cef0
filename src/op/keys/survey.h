/* Notes codes as they pass, to find one coding for those of all ranks. Zero-initialise it. */
#pragma once

#include "op/keys/codes.h"

/* For each of these, the largest counts. */
enum {
    SEEN_INTS,
    SEEN_REALS,
    SEEN_UNSIGNED,
    SEEN_MARKS,
    SEEN_SCALE,
    SEEN_BOUND, /* above the magnitude of every CODES_INT value */
    SEEN_EXTENT,
    SEEN_COUNT = SEEN_EXTENT + EXTENT_WORDS
};

typedef struct CodeSurvey {
    uint64_t seen[SEEN_COUNT];
} CodeSurvey;

/* The codes are in the coder's coding. */
void code_survey_note(CodeSurvey *survey, const Coder *coder, const int64_t *codes, size_t count);
/* Collective: a coding that coder_convert() can turn all noted codes into. */
Coding code_survey_agree(CodeSurvey *survey, Runtime *runtime);
/* After agreeing on a coding of one word: all its codes but the missing one lie in this range. */
IntRange code_survey_range(const CodeSurvey *survey, Coding agreed);
