/* usage: pread FILE OFFSET SIZE
 * The ceiling for a scan: each rank reads its share of the bytes and does nothing with them.
 * Prints the slowest rank's seconds. */
#include <fcntl.h>
#include <mpi.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { BLOCK_SIZE = 128 << 10 };

int main(int argc, char **argv) {
    static _Alignas(4096) char block[BLOCK_SIZE];
    int rank = 0;
    int ranks = 1;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    const int file = argc == 4 ? open(argv[1], O_RDONLY) : -1;
    if (file < 0) {
        return MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    }
    const int64_t share = strtoll(argv[3], NULL, 10) / ranks;
    const int64_t first = strtoll(argv[2], NULL, 10) + share * rank;

    MPI_Barrier(MPI_COMM_WORLD);
    const double start = MPI_Wtime();
    for (int64_t done = 0; done < share;) {
        const int64_t wanted = share - done < BLOCK_SIZE ? share - done : BLOCK_SIZE;
        const ssize_t got = pread(file, block, (size_t)wanted, first + done);
        if (got <= 0) {
            return MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
        }
        done += got;
    }
    const double seconds = MPI_Wtime() - start;

    double slowest = 0;
    MPI_Reduce(&seconds, &slowest, 1, MPI_DOUBLE, MPI_MAX, 0, MPI_COMM_WORLD);
    if (rank == 0) {
        printf("%.6f\n", slowest);
    }
    return MPI_Finalize();
}
