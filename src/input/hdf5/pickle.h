/* The plain data in a Python pickle of protocol 0, as PyTables stores attributes. Nothing in it is
 * run: whatever Python would import or call is only a placeholder here. */
#pragma once

#include "base/arena.h"

typedef enum PickleKind {
    PICKLE_OBJECT,
    PICKLE_NONE,
    PICKLE_TEXT, /* a string in UTF-8, or the spelling of a number */
    PICKLE_LIST  /* or a tuple, or a dictionary's keys and values in turn */
} PickleKind;

typedef struct Pickled {
    PickleKind kind;
    const char *text;
    struct Pickled **items; /* these may lead back to the list itself */
    size_t count, room;
} Pickled;

/* *value is NULL if the text is no such pickle. */
Status pickle_parse(Arena *arena, Text pickle, const Pickled **value, Error *err);
/* These give NULL where there is no such item, also for a NULL argument. */
const Pickled *pickle_item(const Pickled *list, size_t index);
const Pickled *pickle_look_up(const Pickled *dictionary, const char *key);
/* A text, or the texts of a tuple that are not empty, joined by dots. Else *name is NULL. */
Status pickle_name(Arena *arena, const Pickled *value, const char **name, Error *err);
