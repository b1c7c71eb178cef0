#include "base/runtime.h"

#include <stdarg.h>
#include <stdio.h>

void runtime_notice(Runtime *runtime, const char *format, ...) {
    char line[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    buffer_append_escaped(&runtime->notices, text_of(line));
    buffer_printf(&runtime->notices, "\n");
}
