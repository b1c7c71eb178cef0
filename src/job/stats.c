#include "job/stats.h"

#include "base/clock.h"
#include "comm/comm.h"
#include "kernel/isa.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* Waiting for slower ranks at the end of a scan is shown apart, so that imbalance can be seen. */
enum { TIME_WAITING = PHASES, TIME_TOTAL, TIMES, MICROSECONDS = 1000000 };

static const char *const TIME_NAMES[] = {"open", "join", "scan", "shuffle", "write", "wait"};

void stopwatch_start(Stopwatch *stopwatch) {
    *stopwatch = (Stopwatch){.since = clock_seconds()};
}

void stopwatch_enter(Stopwatch *stopwatch, const Runtime *runtime, Phase phase) {
    const double now = clock_seconds();
    stopwatch->seconds[stopwatch->phase] +=
        now - stopwatch->since - (runtime->waiting - stopwatch->waited);
    stopwatch->phase = phase;
    stopwatch->since = now;
    stopwatch->waited = runtime->waiting;
}

/* Not getrusage(), whose peak includes that of the program that started this one. */
static uint64_t peak_resident_bytes(void) {
    FILE *const status = fopen("/proc/self/status", "re");
    uint64_t kibibytes = 0;
    char line[256];
    while (status && fgets(line, sizeof line, status)) {
        if (strncmp(line, "VmHWM:", strlen("VmHWM:")) == 0) {
            kibibytes = strtoull(line + strlen("VmHWM:"), NULL, 10);
        }
    }
    if (status) {
        fclose(status);
    }
    return kibibytes << 10;
}

typedef struct Seconds {
    char text[32];
} Seconds;

/* Not %f, which follows the locale. */
static Seconds seconds_of(uint64_t microseconds) {
    Seconds seconds;
    snprintf(seconds.text, sizeof seconds.text, "%" PRIu64 ".%06" PRIu64,
             microseconds / MICROSECONDS, microseconds % MICROSECONDS);
    return seconds;
}

static void report_counters(Runtime *runtime, Buffer *text, Buffer *json) {
    const Counters mine = runtime->counters;
    const struct {
        const char *name;
        uint64_t value;
    } figures[] = {
        {"ranks", (uint64_t)runtime->ranks},
        {"nodes", (uint64_t)comm_nodes(runtime)},
        {"rows_read", comm_sum(runtime, mine.rows_read)},
        {"bytes_read", comm_sum(runtime, mine.bytes_read)},
        {"bad_rows", comm_sum(runtime, mine.bad_rows)},
        {"rows_written", comm_sum(runtime, mine.rows_written)},
        {"shuffle_bytes", comm_sum(runtime, mine.shuffle_bytes)},
        {"spill_bytes", comm_sum(runtime, mine.spill_bytes)},
        {"messages", comm_max(runtime, mine.messages)},
        {"memory_budget_bytes", runtime->memory_budget},
        {"peak_rss_bytes", comm_max(runtime, peak_resident_bytes())},
    };
    for (size_t i = 0; i < COUNT_OF(figures); i++) {
        buffer_printf(text, "%-20s %" PRIu64 "\n", figures[i].name, figures[i].value);
        buffer_printf(json, "  \"%s\": %" PRIu64 ",\n", figures[i].name, figures[i].value);
    }
}

void stats_report(Runtime *runtime, Stopwatch *stopwatch, Buffer *text, Buffer *json) {
    stopwatch_enter(stopwatch, runtime, PHASE_WRITE);
    uint64_t least[TIMES] = {0};
    for (uint32_t i = 0; i < TIME_TOTAL; i++) {
        const double seconds = i == TIME_WAITING ? runtime->waiting : stopwatch->seconds[i];
        least[i] = seconds > 0 ? (uint64_t)(seconds * MICROSECONDS) : 0;
        least[TIME_TOTAL] += least[i];
    }
    uint64_t sum[TIMES];
    uint64_t most[TIMES];
    memcpy(sum, least, sizeof sum);
    memcpy(most, least, sizeof most);

    const char *const kernel = isa_name(runtime->isa);
    buffer_printf(text, "%-20s %s\n", "kernel", kernel);
    buffer_printf(json, "{\n  \"version\": \"%s\",\n  \"kernel\": \"%s\",\n", MPIMR_VERSION,
                  kernel);
    report_counters(runtime, text, json);
    comm_combine(runtime, COMBINE_MIN, least, TIMES);
    comm_combine(runtime, COMBINE_SUM, sum, TIMES);
    comm_combine(runtime, COMBINE_MAX, most, TIMES);
    const Seconds total = seconds_of(most[TIME_TOTAL]);
    buffer_printf(text, "%-20s %s\n%-10s %12s %12s %12s\n", "seconds", total.text, "phase", "min",
                  "mean", "max");
    buffer_printf(json, "  \"seconds\": %s,\n  \"phases\": {", total.text);
    for (uint32_t i = 0; i < TIME_TOTAL; i++) {
        const Seconds low = seconds_of(least[i]);
        const Seconds mean = seconds_of(sum[i] / (uint64_t)runtime->ranks);
        const Seconds high = seconds_of(most[i]);
        buffer_printf(text, "%-10s %12s %12s %12s\n", TIME_NAMES[i], low.text, mean.text,
                      high.text);
        buffer_printf(json, "%s\n    \"%s\": {\"min\": %s, \"mean\": %s, \"max\": %s}",
                      i ? "," : "", TIME_NAMES[i], low.text, mean.text, high.text);
    }
    buffer_printf(json, "\n  }\n}\n");
}
