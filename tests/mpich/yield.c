/* Debian's MPICH spins while it waits, so with more ranks than cores each message takes a whole
 * time slice. Linked into `make test-mpich`, this gives up the core at each idle poll of UCX. */
#include <dlfcn.h>
#include <sched.h>

typedef unsigned Poll(void *worker);
__attribute__((visibility("default"))) Poll ucp_worker_progress;

unsigned ucp_worker_progress(void *worker) {
    static Poll *poll;
    if (!poll) {
        poll = (Poll *)dlsym(RTLD_NEXT, "ucp_worker_progress");
    }
    const unsigned events = poll(worker);
    if (!events) {
        sched_yield();
    }
    return events;
}
