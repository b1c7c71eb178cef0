/* What an output path names, and whether it may be written. */
#pragma once

#include "output/output.h"

#include <limits.h>
#include <sys/types.h>

typedef enum TargetKind { TARGET_STREAM, TARGET_FILE, TARGET_FOLDER, TARGET_MEMORY } TargetKind;

/* It holds no pointer, so that rank 0 can send what it found to the others. */
typedef struct Target {
    TargetKind kind;
    int stream; /* rank 0's own descriptor of a stream, else -1 */
    bool may_replace;
    bool exists; /* if so, the next three pass to what replaces it */
    mode_t mode;
    uid_t owner;
    gid_t group;
    char shown[PATH_MAX];  /* for messages; only paths follow */
    char path[PATH_MAX];   /* absolute and free of links; only of a file or folder */
    char parent[PATH_MAX]; /* the folder for temporary files, likewise */
    char ready[PATH_MAX];  /* on rank 0, the finished file or folder until it is published */
} Target;

static inline bool path_is_standard_output(const char *path) {
    return !path || strcmp(path, "-") == 0;
}

static inline bool path_is_folder(const char *path) {
    return path && *path && path[strlen(path) - 1] == '/';
}

/* Collective. Refuses whatever would fail at the end and can be known now. */
Status target_open(Runtime *runtime, const OutputOptions *options, Target *target, Error *err);
/* Collective. Gives what is ready the target's name. */
Status target_publish(Runtime *runtime, Target *target, Error *err);
/* Removes what is ready, if it was not published. */
void target_withdraw(Target *target);
/* Whether publishing one of the two would replace the other. */
bool target_overlaps(const Target *a, const Target *b);
/* Closes the stream, if there still is one. False with errno set if that fails. */
bool target_close(Target *target);

/* `joined` has room for PATH_MAX bytes. */
Status target_join(const Target *target, const char *folder, const char *name, char *joined,
                   Error *err);
/* An unused path beside the target. Its name starts with a dot, so it is never listed as input. */
Status target_temporary(const Target *target, char *path, Error *err);
/* Gives `fd` the owner and permissions of what it is to replace, as far as that is allowed. */
void target_pass_on_access(const Target *target, int fd);
/* Waits until the file or folder `fd` is on the disk, if it is to replace an old output. A rename
 * may get there before the data does, and a power cut would then lose both results. */
Status target_sync(const Target *target, int fd, Error *err);
/* Renames `from` to the target, unless something has taken that name. */
Status target_claim(const Target *target, const char *from, Error *err);
