/* usage: arrays CASE COUNT
 * Times a call on COUNT elements a rank, and a plain read of the memory that they span. Prints the
 * seconds of both, and the bytes. CASE is top, top-f32, top-strided, top-rising, job-top or
 * job-sums. */
#include "workload.h"

#include <mpimr.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { K = 100, TRIALS = 5, ELEMENTS_PER_TRIAL = 10000000, MOST_CALLS = 200, GROUPS = 100 };
enum { PARTICLE_BYTES = 48, HUGE_PAGE = 2 << 20 };

typedef struct Subject {
    char *bytes;
    size_t size;
    mpimr_array values;
    mpimr_top *top;
    mpimr_job *job;
    volatile uint64_t bits;
} Subject;

static void require(mpimr_status status, const mpimr_error *error) {
    if (status != MPIMR_OK) {
        fprintf(stderr, "arrays: %s\n", error->message);
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
        abort();
    }
}

/* Several streams at once read faster than one. */
static void read_all(Subject *subject) {
    const uint64_t *const words = (const uint64_t *)subject->bytes;
    const size_t part = subject->size / sizeof *words / 4;
    uint64_t bits = 0;
    for (size_t i = 0; i < part; i++) {
        bits |= words[i] | words[part + i] | words[2 * part + i] | words[3 * part + i];
    }
    subject->bits = bits;
}

static void call(Subject *subject) {
    mpimr_error error;
    mpimr_hit hits[K];
    require(subject->job ? mpimr_job_run(subject->job, MPI_COMM_WORLD, &error)
                         : mpimr_top_run(subject->top, subject->values, hits, &error),
            &error);
}

static double seconds_of(void (*function)(Subject *), Subject *subject) {
    const size_t wanted = ELEMENTS_PER_TRIAL / subject->values.count + 1;
    const size_t calls = wanted < MOST_CALLS ? wanted : MOST_CALLS;
    double best = 0;
    for (int32_t trial = 0; trial < TRIALS; trial++) {
        MPI_Barrier(MPI_COMM_WORLD);
        const double start = MPI_Wtime();
        for (size_t i = 0; i < calls; i++) {
            function(subject);
        }
        MPI_Barrier(MPI_COMM_WORLD);
        const double seconds = (MPI_Wtime() - start) / (double)calls;
        best = trial == 0 || seconds < best ? seconds : best;
    }
    return best;
}

static Subject make_subject(const char *name, size_t count, uint64_t seed) {
    const bool is_single = strstr(name, "f32");
    const bool is_rising = strstr(name, "rising");
    const size_t stride = strstr(name, "strided") ? PARTICLE_BYTES : is_single ? 4 : 8;
    const size_t key_bytes = strstr(name, "sums") ? count * sizeof(int32_t) : 0;
    const size_t size = count * stride + key_bytes;
    const size_t room = (size / HUGE_PAGE + 1) * HUGE_PAGE;
    char *const bytes = aligned_alloc(HUGE_PAGE, room);
    require(bytes ? MPIMR_OK : MPIMR_ERROR_DATA, &(mpimr_error){.message = "out of memory"});
    madvise(bytes, room, MADV_HUGEPAGE);
    for (size_t i = 0; i < count; i++) {
        const double value = is_rising ? (double)i : (double)(scramble(seed + i) >> 11) * 0x1p-53;
        if (is_single) {
            ((float *)bytes)[i] = (float)value;
        } else {
            *(double *)(bytes + i * stride) = value;
        }
        if (key_bytes) {
            ((int32_t *)(bytes + count * stride))[i] = (int32_t)(scramble(seed + i) % GROUPS);
        }
    }
    const mpimr_array values = {is_single ? MPIMR_FLOAT32 : MPIMR_FLOAT64, bytes, count, stride};
    return (Subject){.bytes = bytes, .size = size, .values = values};
}

static mpimr_job *describe_job(mpimr_array values, bool is_sums) {
    mpimr_job *const job = mpimr_job_create(is_sums ? "groupby" : "topn");
    mpimr_job_set_array(job, "x", values);
    mpimr_job_share_result(job);
    if (is_sums) {
        const double *const keys = (const double *)values.data + values.count;
        mpimr_job_set_array(job, "key", (mpimr_array){MPIMR_INT32, keys, values.count, 0});
        mpimr_job_set(job, "group", "key");
        mpimr_job_set(job, "agg", "sum(x)");
    } else {
        char k[LONGEST_NUMBER];
        spell(k, K);
        mpimr_job_set(job, "k", k);
        mpimr_job_set(job, "by", "x");
        mpimr_job_set(job, "select", "x,_rank,_index");
    }
    return job;
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    const size_t count = argc == 3 ? strtoull(argv[2], NULL, 10) : 0;
    require(count ? MPIMR_OK : MPIMR_ERROR_USAGE, &(mpimr_error){.message = "wrong arguments"});
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    Subject subject = make_subject(argv[1], count, (uint64_t)rank * count);
    if (strstr(argv[1], "job")) {
        subject.job = describe_job(subject.values, strstr(argv[1], "sums"));
    } else {
        mpimr_error error;
        require(mpimr_top_create(MPI_COMM_WORLD, K, MPIMR_LARGEST, &subject.top, &error), &error);
    }
    const double seconds = seconds_of(call, &subject);
    const double read_seconds = seconds_of(read_all, &subject);
    if (rank == 0) {
        printf("%.9f %.9f %zu\n", seconds, read_seconds, subject.size);
    }
    mpimr_job_free(subject.job);
    mpimr_top_free(subject.top);
    free(subject.bytes);
    return MPI_Finalize();
}
