/* Fails each allocation, open, read and write of a job in turn, on one rank. The job must then fail
 * alike on all ranks and leave the old output, or get by and give the right result. */
#include "comm/comm.h"
#include "support/unit.h"

#include <dirent.h>
#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <libdeflate.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

enum { MAX_TRIALS = 2048 };

static struct {
    bool is_armed;
    uint64_t calls;
    uint64_t failing_call; /* 0 while listing the trials */
    bool skips_repeats;    /* of a call from the same chain of callers */
    uint64_t trials[MAX_TRIALS], chains[MAX_TRIALS];
    size_t trial_count;
} fault;

static void list_trial(void) {
    void *callers[32];
    uint64_t chain = fault.calls;
    if (fault.skips_repeats) {
        chain = 0;
        for (int i = backtrace(callers, COUNT_OF(callers)); i-- > 0;) {
            chain = chain * 1000003 + (uintptr_t)callers[i];
        }
    }
    for (size_t i = 0; i < fault.trial_count; i++) {
        if (fault.chains[i] == chain) {
            return;
        }
    }
    if (fault.trial_count < MAX_TRIALS) {
        fault.chains[fault.trial_count] = chain;
        fault.trials[fault.trial_count++] = fault.calls;
    }
}

static bool fails(int code) {
    if (!fault.is_armed || ++fault.calls != fault.failing_call) {
        if (fault.is_armed && !fault.failing_call) {
            list_trial();
        }
        return false;
    }
    errno = code;
    return true;
}

/* NOLINTBEGIN(bugprone-reserved-identifier, bugprone-macro-parentheses): the linker's names. */
#define WRAP(Result, name, code, failure, parameters, arguments) \
    Result __real_##name parameters;                             \
    Result __wrap_##name parameters {                            \
        return fails(code) ? failure : __real_##name arguments;  \
    }

WRAP(void *, malloc, ENOMEM, NULL, (size_t size), (size))
WRAP(void *, calloc, ENOMEM, NULL, (size_t count, size_t size), (count, size))
WRAP(void *, realloc, ENOMEM, NULL, (void *old, size_t size), (old, size))
WRAP(void *, mmap, ENOMEM, MAP_FAILED,
     (void *at, size_t size, int use, int how, int fd, off_t from), (at, size, use, how, fd, from))
WRAP(int, open, EIO, -1, (const char *path, int flags, mode_t mode), (path, flags, mode))
WRAP(ssize_t, read, EIO, -1, (int fd, void *to, size_t size), (fd, to, size))
WRAP(ssize_t, pread, EIO, -1, (int fd, void *to, size_t size, off_t at), (fd, to, size, at))
WRAP(ssize_t, write, ENOSPC, -1, (int fd, const void *from, size_t size), (fd, from, size))
WRAP(ssize_t, pwrite, ENOSPC, -1, (int fd, const void *from, size_t size, off_t at),
     (fd, from, size, at))

/* Thousands of real ones would only wait for the disk. */
int __wrap_fsync(int fd) {
    (void)fd;
    return fails(EIO) ? -1 : 0;
}
/* NOLINTEND(bugprone-reserved-identifier, bugprone-macro-parentheses) */

static const char ROWS[] = "k,v\na,1\nb,2\nb,x\nc,3\na,4\n";

static void pipe_rows_in(void) {
    int ends[2];
    CU_ASSERT_FATAL(pipe(ends) == 0);
    CU_ASSERT(__real_write(ends[1], ROWS, strlen(ROWS)) > 0 && dup2(ends[0], STDIN_FILENO) == 0);
    close(ends[0]);
    close(ends[1]);
}

static void map_line(mpimr_task *task, mpimr_bytes line, void *context) {
    (void)context;
    mpimr_emit(task, line.data, 1, line.data, line.size);
}

static void keep_values(mpimr_task *task, mpimr_bytes key, mpimr_values *values, void *context) {
    (void)context;
    for (mpimr_bytes value; mpimr_next_value(values, &value);) {
        mpimr_emit(task, key.data, key.size, value.data, value.size);
    }
}

/* Words are the command, then inputs and option=value. */
static Status run_words(const char *line, const char *output, Error *err) {
    char copy[512];
    snprintf(copy, sizeof copy, "%s", line);
    char *rest = copy;
    mpimr_job *const job = mpimr_job_create(strsep(&rest, " "));
    if (strstr(line, "mapreduce")) {
        mpimr_job_set_mapreduce(job, &(mpimr_mapreduce){.map_line = map_line,
                                                        .combine = keep_values,
                                                        .reduce = keep_values});
    }
    if (strstr(line, " - ")) {
        pipe_rows_in();
    }
    for (char *word; (word = strsep(&rest, " "));) {
        const char *const name = strsep(&word, "=");
        if (word) {
            mpimr_job_set(job, name, *word ? word : NULL);
        } else {
            mpimr_job_add_input(job, name);
        }
    }
    if (output) {
        mpimr_job_set(job, "output", output);
        mpimr_job_set(job, "overwrite", NULL);
    }
    mpimr_job_set(job, "tmp", "spill");
    const Status status = mpimr_job_run(job, MPI_COMM_WORLD, err);
    mpimr_job_free(job);
    return status;
}

static uint64_t count_entries(const char *path) {
    DIR *const folder = opendir(path);
    uint64_t count = 0;
    while (folder && readdir(folder)) {
        count++;
    }
    CU_ASSERT(folder && closedir(folder) == 0);
    return count;
}

/* Of the output's rows, or 0 if it cannot be read. */
static uint64_t checksum(const char *output) {
    Error err;
    mpimr_job *const job = mpimr_job_create("convert");
    mpimr_job_add_input(job, output);
    if (!strstr(output, ".h5")) {
        mpimr_job_set(job, "words", NULL);
    }
    uint64_t sum = 0;
    if (mpimr_job_run(job, MPI_COMM_SELF, &err) == OK) {
        const mpimr_table *const table = mpimr_job_result(job);
        sum = table->rows + 1;
        for (size_t i = 0; i < table->column_count * table->rows; i++) {
            const mpimr_array values = table->columns[i / table->rows].values;
            const size_t row = i % table->rows;
            const mpimr_bytes bytes = values.type == MPIMR_TEXT
                                          ? ((const mpimr_bytes *)values.data)[row]
                                          : (mpimr_bytes){(const char *)values.data + row, 1};
            for (size_t at = 0; at < bytes.size; at++) {
                sum = sum * 31 + (uint8_t)bytes.data[at];
            }
        }
    }
    mpimr_job_free(job);
    return sum;
}

typedef struct State {
    uint64_t checksum, entries, descriptors;
} State;

static State observe(const char *output) {
    const bool is_first = unit_runtime()->rank == 0;
    MPI_Barrier(MPI_COMM_WORLD);
    const State state = {is_first && output ? checksum(output) : 0,
                         count_entries(".") + count_entries("spill"),
                         count_entries("/proc/self/fd")};
    MPI_Barrier(MPI_COMM_WORLD);
    return state;
}

static bool is_same_state(State a, State b) {
    return a.checksum == b.checksum && a.entries == b.entries && a.descriptors == b.descriptors;
}

static void fail_each_call(const char *line, const char *output, int32_t victim) {
    static const char OLD[] = "gen numbers rows=3";
    Runtime *const runtime = unit_runtime();
    Error err;
    ASSERT_OK(run_words(OLD, output, &err));
    const State old = observe(output);
    fault.trial_count = fault.calls = fault.failing_call = 0;
    fault.skips_repeats = strstr(line, "large") != NULL;
    fault.is_armed = runtime->rank == victim;
    const Status clean = run_words(line, output, &err);
    fault.is_armed = false;
    ASSERT_OK(clean);
    const State right = observe(output);
    const uint64_t trials = comm_max(runtime, fault.trial_count);
    CU_ASSERT(trials > 10 && trials < MAX_TRIALS);
    Status status = OK;
    for (uint64_t trial = 0; trial < trials; trial++) {
        ASSERT_OK(status == OK ? run_words(OLD, output, &err) : OK);
        fault.calls = 0;
        fault.failing_call = fault.trials[trial];
        fault.is_armed = runtime->rank == victim;
        status = run_words(line, output, &err);
        fault.is_armed = false;
        const bool is_alike = comm_sum(runtime, status) == (uint64_t)runtime->ranks * status;
        const bool is_clear = status == OK || strstr(err.message, "memory") ||
                              strstr(err.message, strerror(EIO)) ||
                              strstr(err.message, strerror(ENOSPC));
        const bool is_right = is_alike && is_clear && status != MPIMR_ERROR_USAGE &&
                              is_same_state(observe(output), status == OK ? right : old);
        if (comm_max(runtime, !is_right)) {
            printf("%s: call %lu on rank %d: %s\n", line, (unsigned long)fault.failing_call, victim,
                   status == OK ? "no error" : err.message);
            CU_FAIL("a fault was mishandled");
            status = OK;
        }
    }
}

static void save(const char *path, const char *bytes, size_t size) {
    FILE *const file = fopen(path, "w");
    CU_ASSERT_FATAL(file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0);
}

static void make_small_files(void) {
    char packed[256];
    struct libdeflate_compressor *const gzip = libdeflate_alloc_compressor(1);
    save("r.gz", packed, libdeflate_gzip_compress(gzip, ROWS, strlen(ROWS), packed, sizeof packed));
    libdeflate_free_compressor(gzip);
    save("r.zst", packed, ZSTD_compress(packed, sizeof packed, ROWS, strlen(ROWS), 1));
    save("rejects", "", 0);
    save("stats", "", 0);
}

static void make_inputs(void) {
    Runtime *const runtime = unit_runtime();
    Error err;
    Buffer folder = {0};
    buffer_printf(&folder, "%s", unit_folder());
    ASSERT_OK(comm_broadcast(runtime, OK, &folder, &err));
    CU_ASSERT_FATAL(chdir(buffer_string(&folder)) == 0);
    buffer_free(&folder);
    CU_ASSERT(mkdir("spill", 0700) == 0 || errno == EEXIST);
    if (runtime->rank == 0) {
        make_small_files();
    }
    ASSERT_OK(run_words("gen emp rows=60 keys=4", "e.csv", &err));
    ASSERT_OK(run_words("gen emp rows=60 keys=4 compress=", "e.h5", &err));
    ASSERT_OK(run_words("gen groups rows=12K keys=2", "large.csv", &err));
    ASSERT_OK(run_words("gen numbers rows=130K keys=1G", "large.h5", &err));
}

static void every_fault_is_handled(void) {
    static const char *const JOBS[][2] = {
        {"topn e.csv by=sal,ename k=3 ties= let=p=sal*2 where=sal>0", "out.csv"},
        {"topn e.h5 k=3", "out.jsonl"},
        {"topn e.csv group=job by=hiredate k=2 format=table", "out.txt"},
        {"groupby e.csv e.h5 group=deptno,job agg=sum(sal),max(ename),median(sal),var(sal)",
         "out/"},
        {"convert e.csv left-join=e.h5 on=mgr=empno select=ename,right_sal compress=", "out.h5"},
        {"sort large.csv by=id3,v3 select=id6 memory=1M", "out.csv"},
        {"groupby large.csv join=large.csv on=id3 group=id6 agg=count_distinct(right_v3) k=9 "
         "memory=1M",
         "out.csv"},
        {"groupby large.h5 group=value agg=median(value) k=3", "out.csv"},
        {"groupby e.h5 group=job agg=avg(comm)", NULL},
        {"groupby r.gz group=k agg=count()", "out.csv"},
        {"convert - select=k,_row encoding=latin1", "out.csv"},
        {"topn r.zst - by=v rejects=rejects stats-json=stats", "out.csv"},
        {"topn - by=k k=2", "out.csv"},
        {"mapreduce r.zst e.csv", "out.csv"},
    };
    make_inputs();
    for (size_t i = 0; i < COUNT_OF(JOBS); i++) {
        /* One rank alone plays the first one's part, so several take turns at the others' parts. */
        fail_each_call(JOBS[i][0], JOBS[i][1], (int32_t)i % unit_runtime()->ranks);
    }
    CU_ASSERT(chdir("/") == 0);
    MPI_Barrier(MPI_COMM_WORLD);
}

UNIT_MAIN(TEST(every_fault_is_handled))
