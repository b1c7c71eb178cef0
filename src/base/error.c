#include "base/error.h"

#include "base/text.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

void error_set(Error *err, Status status, const char *format, ...) {
    const int saved_errno = errno;
    char raw[sizeof err->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(raw, sizeof raw, format, arguments);
    va_end(arguments);
    text_escape(text_of(raw), true, err->message, sizeof err->message);
    err->status = status;
    errno = saved_errno;
}

void error_set_errno(Error *err, const char *path, const char *action) {
    char room[128];
    error_set(err, MPIMR_ERROR_DATA, "%s: cannot %s: %s", path, action,
              strerror_r(errno, room, sizeof room));
}

Status error_prefix(Status status, Error *err, const char *format, ...) {
    if (status != OK) {
        char context[sizeof err->message];
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(context, sizeof context, format, arguments);
        va_end(arguments);
        error_set(err, status, "%s: %s", context, err->message);
    }
    return status;
}
