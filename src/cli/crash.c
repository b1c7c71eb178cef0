#include "cli/crash.h"

#include <signal.h>
#include <stdbool.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

static const mpimr_job *watched;
static struct sigaction earlier[NSIG];

static void on_crash(int number, siginfo_t *cause, void *context) {
    (void)context;
    mpimr_error error;
    const bool is_sent = cause->si_code <= 0;
    if ((!is_sent || cause->si_pid == getpid()) &&
        mpimr_job_explain_crash(watched, &error) != MPIMR_OK) {
        const struct iovec parts[] = {
            {"mpimr: ", strlen("mpimr: ")}, {error.message, strlen(error.message)}, {"\n", 1}};
        (void)!writev(STDERR_FILENO, parts, sizeof parts / sizeof *parts);
        _exit((int)error.status);
    }
    /* A faulting instruction runs again on return, and so raises the signal by itself. */
    sigaction(number, &earlier[number], NULL);
    if (is_sent) {
        raise(number);
    }
}

void crash_watch(const mpimr_job *job) {
    static const int SIGNALS[] = {SIGSEGV, SIGBUS, SIGFPE, SIGABRT};
    /* Endless recursion leaves no room on the usual stack. */
    static char stack[128 << 10];
    stack_t current;
    if (sigaltstack(NULL, &current) == 0 && current.ss_flags & SS_DISABLE) {
        sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    }
    watched = job;
    const struct sigaction action = {.sa_sigaction = on_crash, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    for (size_t i = 0; i < sizeof SIGNALS / sizeof *SIGNALS; i++) {
        sigaction(SIGNALS[i], &action, &earlier[SIGNALS[i]]);
    }
}

void crash_stop_watching(void) {
    watched = NULL;
}
