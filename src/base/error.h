/* Failures travel as a status, with the message in an Error that the caller owns. */
#pragma once

#include "mpimr.h"

typedef mpimr_status Status;
typedef mpimr_error Error;

#define OK MPIMR_OK

#define TRY(call)                          \
    do {                                   \
        const Status try_status_ = (call); \
        if (try_status_ != OK) {           \
            return try_status_;            \
        }                                  \
    } while (0)

#define PRINTF_LIKE(format_at, first_at) __attribute__((format(printf, format_at, first_at)))

/* Control characters (but for LF) and invalid UTF-8 in the message are escaped. */
void error_set(Error *err, Status status, const char *format, ...) PRINTF_LIKE(3, 4);

/* Macros, so that static analysis sees which status comes back. */
#define fail_data(err, ...) (error_set(err, MPIMR_ERROR_DATA, __VA_ARGS__), MPIMR_ERROR_DATA)
#define fail_usage(err, ...) (error_set(err, MPIMR_ERROR_USAGE, __VA_ARGS__), MPIMR_ERROR_USAGE)
#define fail_memory(err) fail_data(err, "out of memory")
/* "PATH: cannot ACTION: <what errno says>" */
#define fail_errno(err, path, action) (error_set_errno(err, path, action), MPIMR_ERROR_DATA)
void error_set_errno(Error *err, const char *path, const char *action);

/* Puts "CONTEXT: " before the message of a failure. Returns `status`; OK passes through. */
Status error_prefix(Status status, Error *err, const char *format, ...) PRINTF_LIKE(3, 4);
