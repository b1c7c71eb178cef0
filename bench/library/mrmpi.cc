/* usage: mrmpi words FILE OUTPUT PAGE_MIB ROUND_MIB | mrmpi graph EDGES OUTPUT PAGE_MIB
 * The jobs of callbacks.c in MR-MPI. Rank R writes OUTPUT.R, and is spared the sorting.
 * It is C++ because Debian builds MR-MPI without its C interface. */
#include "workload.h"

#include <fcntl.h>
#include <mrmpi/keyvalue.h>
#include <mrmpi/mapreduce.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

using namespace MAPREDUCE_NS;

struct Span {
    const char *start, *end;
};

static void require(bool is_met, const char *what) {
    if (!is_met) {
        fprintf(stderr, "mrmpi: %s\n", what);
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
        abort();
    }
}

static uint64_t total_of(const char *values, int count) {
    require(values && count, "a key's values do not fit a page");
    uint64_t total = 0;
    for (size_t i = 0; i < (size_t)count; i++) {
        total += number_at(values + i * sizeof total);
    }
    return total;
}

static void map_words(int, KeyValue *pairs, void *context) {
    const Span *const text = (const Span *)context;
    uint64_t one = 1;
    for (const char *word = NULL, *after = text->start; next_word(&word, &after, text->end);) {
        pairs->add((char *)word, (int)(after - word), (char *)&one, sizeof one);
    }
}

static void combine_words(char *word, int size, char *counts, int count, int *, KeyValue *pairs,
                          void *) {
    uint64_t total = total_of(counts, count);
    pairs->add(word, size, (char *)&total, sizeof total);
}

static void reduce_words(char *word, int size, char *counts, int count, int *, void *out) {
    fprintf((FILE *)out, "%.*s\t%" PRIu64 "\n", size, word, total_of(counts, count));
}

static void reduce_edges(char *target, int, char *edges, int count, int *, void *out) {
    const uint64_t total = total_of(edges, count);
    if (count >= POPULAR) {
        fprintf((FILE *)out, "%" PRIu64 "\t%" PRIu64 "\n", number_at(target), total);
    }
}

static void map_edges(int task, KeyValue *pairs, void *edges) {
    const uint64_t first = (uint64_t)task * EDGES_PER_TASK;
    for (uint64_t edge = first; edge < first + EDGES_PER_TASK; edge++) {
        uint64_t target = edge_target(edge, *(const uint64_t *)edges);
        pairs->add((char *)&target, sizeof target, (char *)&edge, sizeof edge);
    }
}

/* Where the share numbered `part` begins. */
static const char *line_start(Span file, int64_t part, int64_t parts) {
    const char *at = file.start + (file.end - file.start) * part / parts;
    while (at > file.start && at < file.end && at[-1] != '\n') {
        at++;
    }
    return at;
}

/* Each round of text is combined on small pages, in cache, and joins the totals. Those are combined
 * again when they have filled a good part of their page. */
static void count_words(MapReduce *engine, const char *path, int64_t round_bytes, int rank,
                        int ranks) {
    const int file = open(path, O_RDONLY);
    const off_t size = lseek(file, 0, SEEK_END);
    const char *const bytes =
        (const char *)mmap(NULL, (size_t)size, PROT_READ, MAP_SHARED, file, 0);
    require(bytes != MAP_FAILED, "cannot read the input");
    const Span all = {bytes, bytes + size};
    const int64_t rounds = size / ranks / round_bytes + 1;
    MapReduce round(MPI_COMM_WORLD);
    round.memsize = (int)(round_bytes * 8 >> 20);
    round.freepage = 0;
    engine->open();
    engine->close();
    for (int64_t part = rank * rounds; part < (rank + 1) * rounds; part++) {
        Span text = {line_start(all, part, ranks * rounds),
                     line_start(all, part + 1, ranks * rounds)};
        round.map(ranks, map_words, &text);
        round.compress(combine_words, NULL);
        const uint64_t pairs = engine->add(&round) / (uint64_t)ranks;
        if (pairs * 64 > (uint64_t)engine->memsize << 20 || part + 1 == (rank + 1) * rounds) {
            engine->compress(combine_words, NULL);
        }
    }
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    int rank = 0;
    int ranks = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    const bool is_words = argc > 1 && strcmp(argv[1], "words") == 0;
    require(argc == 5 + is_words, "wrong arguments");
    char path[4096];
    snprintf(path, sizeof path, "%s.%d", argv[3], rank);
    FILE *const out = fopen(path, "w");
    require(out, "cannot write the output");

    MapReduce *const engine = new MapReduce(MPI_COMM_WORLD);
    engine->memsize = (int)strtol(argv[4], NULL, 10);
    engine->freepage = 0;
    if (is_words) {
        count_words(engine, argv[2], strtoll(argv[5], NULL, 10) << 20, rank, ranks);
    } else {
        uint64_t edges = strtoull(argv[2], NULL, 10);
        engine->map((int)(edges / EDGES_PER_TASK), map_edges, &edges);
    }
    engine->collate(NULL);
    engine->scan(is_words ? reduce_words : reduce_edges, out);
    require(fclose(out) == 0, "cannot write the output");
    delete engine;
    return MPI_Finalize();
}
