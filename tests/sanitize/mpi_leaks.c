/* Linked into sanitized programs so that LeakSanitizer can tell MPI's leaks from ours. */
#include <dlfcn.h>
#include <mpi.h>
#include <sanitizer/lsan_interface.h>

/* A plug-in that stays loaded keeps its name in stack traces, for leaks.supp to match. */
__attribute__((visibility("default"))) int dlclose(void *handle) {
    (void)handle;
    return 0;
}

int MPI_Init(int *argc, char ***argv) {
    __lsan_disable();
    const int status = PMPI_Init(argc, argv);
    __lsan_enable();
    return status;
}
