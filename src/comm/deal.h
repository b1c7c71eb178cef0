/* Rank 0 hands messages to whichever ranks are idle, until it has no more or one of them fails. */
#pragma once

#include "base/runtime.h"

enum { DEAL_HEAD_WORDS = 2 };

/* Zero-initialise it and set the first two members. */
typedef struct Dealer {
    Runtime *runtime;
    char *copy;   /* room for a body, which travels from there while rank 0 goes on */
    int32_t gone; /* ranks that will ask no more */
    bool has_failure;
    MPI_Request sending;
    bool is_sending;
} Dealer;

/* On rank 0. Gives a head and a body to an idle rank, and says whether there was one. With `waits`
 * it is false only after a failure. */
bool deal_give(Dealer *dealer, bool waits, const uint64_t head[DEAL_HEAD_WORDS], Text body);
/* On rank 0: sends every rank away. */
void deal_end(Dealer *dealer);

/* On other ranks. Waits for a message of at most `room` bytes, and gives its size; 0 at the end. */
size_t deal_take(Runtime *runtime, uint64_t head[DEAL_HEAD_WORDS], char *body, size_t room);
/* On other ranks, in place of a further deal_take(). */
void deal_fail(Runtime *runtime);
