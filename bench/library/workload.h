/* The work of the custom jobs, which is the same for mpimr and for MR-MPI. */
#pragma once

#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

/* The graph job reverses random edges, and lists the vertices that many lead to. */
enum { EDGES_PER_TASK = 1000, EDGES_PER_VERTEX = 4, POPULAR = 12, LONGEST_NUMBER = 24 };

static inline uint64_t scramble(uint64_t number) {
    number = (number ^ number >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    number = (number ^ number >> 27) * UINT64_C(0x94d049bb133111eb);
    return number ^ number >> 31;
}

static inline uint64_t edge_target(uint64_t edge, uint64_t edges) {
    return (scramble(edge) >> 32) * (edges / EDGES_PER_VERTEX) >> 32;
}

static inline uint64_t number_at(const char *bytes) {
    uint64_t number = 0;
    memcpy(&number, bytes, sizeof number);
    return number;
}

static inline size_t spell(char text[LONGEST_NUMBER], uint64_t number) {
    return (size_t)snprintf(text, LONGEST_NUMBER, "%" PRIu64, number);
}

/* Moves [*word, *after) on to the next word before `end`, if there is one. */
static inline bool next_word(const char **word, const char **after, const char *end) {
    const char *at = *after;
    while (at < end && (uint8_t)*at <= ' ') {
        at++;
    }
    *word = at;
    while (at < end && (uint8_t)*at > ' ') {
        at++;
    }
    *after = at;
    return at > *word;
}
