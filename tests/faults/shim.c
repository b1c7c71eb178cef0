/* Preloaded by tests/support/faults.py. On rank FAULT_RANK it watches the calls named FAULT_CALL
 * whose file's path holds FAULT_PATH. After FAULT_AFTER of them the rest fail with FAULT_ERRNO; or,
 * if that is 0, the rank waits as long as the link FAULT_HELD, which gives its process id, exists.
 * A negative FAULT_ERRNO raises that signal, as a crash would. */
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <mpi.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *word(const char *name) {
    const char *const value = getenv(name);
    return value ? value : "";
}

static long number(const char *name) {
    return strtol(word(name), NULL, 10);
}

static bool is_watched(const char *call, int fd) {
    if (strcmp(call, word("FAULT_CALL")) != 0 ||
        number("OMPI_COMM_WORLD_RANK") + number("PMI_RANK") != number("FAULT_RANK")) {
        return false;
    }
    char link[32];
    char path[PATH_MAX] = "";
    snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
    return fd < 0 ||
           (readlink(link, path, sizeof path - 1) > 0 && strstr(path, word("FAULT_PATH")));
}

static bool fails(const char *call, int fd) {
    static long calls;
    if (!is_watched(call, fd) || calls++ < number("FAULT_AFTER")) {
        return false;
    }
    char text[16];
    snprintf(text, sizeof text, "%d", getpid());
    if (!number("FAULT_ERRNO") && calls == number("FAULT_AFTER") + 1 &&
        symlink(text, word("FAULT_HELD")) == 0) {
        while (readlink(word("FAULT_HELD"), text, sizeof text) > 0) {
            usleep(1000);
        }
    }
    if (number("FAULT_ERRNO") < 0) {
        raise((int)-number("FAULT_ERRNO"));
    }
    errno = (int)number("FAULT_ERRNO");
    return errno != 0;
}

/* NOLINTBEGIN(bugprone-macro-parentheses, readability-inconsistent-declaration-parameter-name) */
#define WATCH(Result, name, fd, parameters, arguments)                                           \
    Result name parameters {                                                                     \
        return fails(#name, fd) ? -1 : ((Result(*) parameters)dlsym(RTLD_NEXT, #name))arguments; \
    }

WATCH(ssize_t, pread, fd, (int fd, void *to, size_t size, off_t at), (fd, to, size, at))
/* Some builds of HDF5 call it by this name. */
ssize_t pread64(int fd, void *to, size_t size, off64_t at) {
    return pread(fd, to, size, at);
}
WATCH(ssize_t, write, fd, (int fd, const void *from, size_t size), (fd, from, size))
WATCH(ssize_t, pwrite, fd, (int fd, const void *from, size_t size, off_t at), (fd, from, size, at))
WATCH(int, close, fd, (int fd), (fd))
WATCH(int, fsync, fd, (int fd), (fd))
WATCH(int, rename, -1, (const char *from, const char *to), (from, to))
WATCH(int, renameat2, -1, (int here, const char *from, int there, const char *to, unsigned flags),
      (here, from, there, to, flags))
WATCH(int, MPI_Alltoall, -1,
      (const void *from, int sent, MPI_Datatype sent_type, void *to, int count, MPI_Datatype type,
       MPI_Comm comm),
      (from, sent, sent_type, to, count, type, comm))
/* NOLINTEND(bugprone-macro-parentheses, readability-inconsistent-declaration-parameter-name) */
