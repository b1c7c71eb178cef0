/* A toy simulation that finds its fastest particle at each step, straight from its own array of
 * structures: mpirun -np 4 ./in_situ */
#include <inttypes.h>
#include <mpimr.h>
#include <stdio.h>

enum { PARTICLES = 10000, STEPS = 3, FASTEST = 100 };

typedef struct Particle {
    double position;
    double velocity;
    double speed;
} Particle;

/* Each particle swings on a spring. */
static void advance(Particle *particles) {
    for (Particle *particle = particles; particle < particles + PARTICLES; particle++) {
        particle->velocity -= 0.5 * particle->position;
        particle->position += 0.5 * particle->velocity;
        particle->speed = particle->velocity < 0 ? -particle->velocity : particle->velocity;
    }
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    static Particle particles[PARTICLES];
    for (int32_t i = 0; i < PARTICLES; i++) {
        particles[i].position = (i * 7919 + rank * 104729) % 10007 + rank;
    }
    const mpimr_array speeds = {MPIMR_FLOAT64, &particles[0].speed, PARTICLES, sizeof(Particle)};

    mpimr_error error;
    mpimr_top *top = NULL;
    mpimr_status status = mpimr_top_create(MPI_COMM_WORLD, FASTEST, MPIMR_LARGEST, &top, &error);
    for (int32_t step = 1; status == MPIMR_OK && step <= STEPS; step++) {
        advance(particles);
        mpimr_hit hits[FASTEST];
        status = mpimr_top_run(top, speeds, hits, &error);
        if (status == MPIMR_OK && rank == 0) {
            printf("step %" PRId32 ": speed %g, particle %" PRIu64 " of rank %" PRId64 "\n", step,
                   hits[0].value, hits[0].index, hits[0].rank);
        }
    }
    if (status != MPIMR_OK && rank == 0) {
        fprintf(stderr, "in_situ: %s\n", error.message);
    }
    mpimr_top_free(top);
    MPI_Finalize();
    return (int)status;
}
