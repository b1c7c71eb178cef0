/* mpimr: MapReduce for tables on MPI. */
#ifndef MPIMR_H
#define MPIMR_H

#define MPIMR_VERSION "0.1.0"

/* The values are also the command's exit statuses. */
typedef enum mpimr_status {
    MPIMR_OK = 0,
    MPIMR_ERROR_DATA = 1, /* bad data, failed I/O or no memory */
    MPIMR_ERROR_USAGE = 2 /* the job must be asked for in another way */
} mpimr_status;

typedef struct mpimr_error {
    mpimr_status status;
    char message[2048]; /* valid UTF-8 with control characters escaped, but for line breaks */
} mpimr_error;

#endif
