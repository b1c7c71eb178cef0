/* The files of an output folder, and putting one such folder in place of another. */
#pragma once

#include "output/target.h"

#define FOLDER_PART_PREFIX "part-r-"
#define FOLDER_HEADER "_header"
#define FOLDER_SUCCESS "_SUCCESS"

/* Refuses a target that holds anything a job did not write. */
Status folder_check_is_output(const Target *target, Error *err);
/* Moves the finished folder at `path` to the target. */
Status folder_publish(const Target *target, const char *path, Error *err);
/* Removes a job's files from the folder at `path`, and then the folder if it is empty. */
void folder_remove(const char *path);
