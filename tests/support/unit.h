/* What the CUnit programs share. Each NAME_test.c is one program, and one called NAME_mpi_test.c is
 * also run on several ranks. */
#pragma once

#include "base/runtime.h"

#include <CUnit/CUnit.h>

#define TEST(function) \
    { #function, function }

#define UNIT_MAIN(...)                                          \
    int main(void) {                                            \
        CU_TestInfo tests[] = {__VA_ARGS__, CU_TEST_INFO_NULL}; \
        return unit_run(__FILE__, tests);                       \
    }

/* Ends the test, showing the message in the `Error err` that is in scope, unless `call` gives OK.
 */
#define ASSERT_OK(call) unit_assert_ok(call, &err, __FILE__, __LINE__)

int unit_run(const char *name, CU_TestInfo *tests);
void unit_assert_ok(Status status, const Error *err, const char *file, int line);

/* A runtime on MPI_COMM_WORLD with the best kernels and a budget of 256 MiB, new for each test. */
Runtime *unit_runtime(void);
/* A folder for this process's files, removed at the end. */
const char *unit_folder(void);
/* The next number of a seeded sequence. */
uint64_t unit_random(uint64_t *state);
