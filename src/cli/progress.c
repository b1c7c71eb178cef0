#include "cli/progress.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { QUIET_SECONDS = 2, LONGEST_GAP_SECONDS = 60, BAR_WIDTH = 24 };

typedef struct Words {
    char text[48];
} Words;

static Words amount(double value, const char *unit) {
    static const char *const PREFIXES[] = {"", "k", "M", "G", "T", "P"};
    size_t power = 0;
    while (value >= 1000 && power + 1 < sizeof PREFIXES / sizeof *PREFIXES) {
        value /= 1000;
        power++;
    }
    Words words;
    snprintf(words.text, sizeof words.text, unit[1] ? "%.1f%s %s" : "%.1f %s%s", value,
             PREFIXES[power], unit);
    return words;
}

void progress_start(ProgressDisplay *display) {
    *display = (ProgressDisplay){.next_line = QUIET_SECONDS, .draws_bar = isatty(STDERR_FILENO)};
    clock_gettime(CLOCK_MONOTONIC, &display->started);
}

void progress_show(const mpimr_progress *progress, void *context) {
    ProgressDisplay *const display = context;
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    const double elapsed = (double)(now.tv_sec - display->started.tv_sec) +
                           1e-9 * (double)(now.tv_nsec - display->started.tv_nsec);
    if (elapsed < display->next_line || !progress->done) {
        return;
    }
    const double done = (double)progress->done;
    const Words rate = amount(done / progress->seconds, progress->unit);
    char line[160];
    if (progress->total) {
        const double share = progress->done < progress->total ? done / (double)progress->total : 1;
        const uint64_t left = (uint64_t)(progress->seconds * (1 - share) / share + 0.5);
        char bar[BAR_WIDTH + 4] = "";
        if (display->draws_bar) {
            snprintf(bar, sizeof bar, "[%*s] ", BAR_WIDTH, "");
            memset(bar + 1, '#', (size_t)(share * BAR_WIDTH));
        }
        snprintf(line, sizeof line, "%s%d%%, %s/s, %lu:%02lu left", bar, (int)(100 * share),
                 rate.text, (unsigned long)(left / 60), (unsigned long)(left % 60));
    } else {
        snprintf(line, sizeof line, "%s, %s/s", amount(done, progress->unit).text, rate.text);
    }
    fprintf(stderr, display->draws_bar ? "\rmpimr: %s %s\033[K" : "mpimr: %s %s\n", progress->phase,
            line);
    display->has_bar = display->draws_bar;
    if (!display->draws_bar) {
        display->next_line =
            elapsed + (elapsed < LONGEST_GAP_SECONDS ? elapsed : LONGEST_GAP_SECONDS);
    }
}

void progress_clear(ProgressDisplay *display) {
    if (display->has_bar) {
        fputs("\r\033[K", stderr);
        display->has_bar = false;
    }
}
