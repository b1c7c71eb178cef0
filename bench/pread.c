/* usage: pread [LIST]
 * The floor under a scan: each rank reads its share of the bytes and does nothing with them. Each
 * line of LIST is OFFSET SIZE PATH; with no LIST, the ranks only start and end, as mpimr's do.
 * Prints the slowest rank's seconds of reading. */
#include "cli/launch.h"

#include <fcntl.h>
#include <limits.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { BLOCK_SIZE = 128 << 10 };

typedef struct Extent {
    int64_t offset, size;
    const char *path;
    char line[PATH_MAX + 64];
} Extent;

static void require(bool is_so) {
    if (!is_so) {
        perror("pread");
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
        abort();
    }
}

static bool next_extent(FILE *list, Extent *extent) {
    if (!fgets(extent->line, sizeof extent->line, list)) {
        return false;
    }
    extent->line[strcspn(extent->line, "\n")] = '\0';
    char *rest = NULL;
    extent->offset = strtoll(extent->line, &rest, 10);
    extent->size = strtoll(rest, &rest, 10);
    extent->path = rest + 1;
    return true;
}

static void read_bytes(const char *path, int64_t first, int64_t end) {
    static _Alignas(4096) char block[BLOCK_SIZE];
    const int file = open(path, O_RDONLY);
    require(file >= 0);
    while (first < end) {
        const int64_t wanted = end - first < BLOCK_SIZE ? end - first : BLOCK_SIZE;
        const ssize_t got = pread(file, block, (size_t)wanted, first);
        require(got > 0);
        first += got;
    }
    close(file);
}

/* The extents are laid end to end and cut into equal runs. */
static double read_share(FILE *list, int rank, int ranks) {
    Extent extent;
    int64_t total = 0;
    while (next_extent(list, &extent)) {
        total += extent.size;
    }
    rewind(list);
    MPI_Barrier(MPI_COMM_WORLD);
    const double start = MPI_Wtime();
    for (int64_t before = 0; next_extent(list, &extent); before += extent.size) {
        const int64_t first = total * rank / ranks - before;
        const int64_t end = total * (rank + 1) / ranks - before;
        if (first < extent.size && end > 0) {
            read_bytes(extent.path, extent.offset + (first > 0 ? first : 0),
                       extent.offset + (end < extent.size ? end : extent.size));
        }
    }
    return MPI_Wtime() - start;
}

int main(int argc, char **argv) {
    const Launch launch = launch_inspect();
    launch_start_mpi(&launch);
    int rank = 0;
    int ranks = 1;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    double slowest = 0;
    if (argc > 1) {
        FILE *const list = fopen(argv[1], "r");
        require(list);
        const double seconds = read_share(list, rank, ranks);
        fclose(list);
        MPI_Reduce(&seconds, &slowest, 1, MPI_DOUBLE, MPI_MAX, 0, MPI_COMM_WORLD);
    }
    if (rank == 0) {
        printf("%.6f\n", slowest);
    }
    return MPI_Finalize();
}
