#include "comm/comm.h"
#include "output/output.h"
#include "support/unit.h"

#include <dirent.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

/* A new folder of rank 0's, and a path in it. */
typedef struct Place {
    char folder[PATH_MAX / 2];
    char path[PATH_MAX];
} Place;

static Place make_place(const char *name) {
    Runtime *const runtime = unit_runtime();
    Error err;
    Buffer folder = {0};
    buffer_printf(&folder, "%s/XXXXXX", unit_folder());
    CU_ASSERT(runtime->rank || mkdtemp(folder.data));
    ASSERT_OK(comm_broadcast(runtime, OK, &folder, &err));
    Place place;
    snprintf(place.folder, sizeof place.folder, "%s", buffer_string(&folder));
    snprintf(place.path, sizeof place.path, "%s/%s", place.folder, name);
    buffer_free(&folder);
    return place;
}

static int32_t count_entries(const char *path) {
    DIR *const folder = opendir(path);
    int32_t count = -2;
    while (folder && readdir(folder)) {
        count++;
    }
    if (folder) {
        closedir(folder);
    }
    return count;
}

static bool file_holds(const char *path, Text expected) {
    FILE *const file = fopen(path, "rb");
    if (!file) {
        return false;
    }
    Buffer bytes = {0};
    bytes.size = fread(buffer_room(&bytes, expected.size + 1), 1, expected.size + 1, file);
    const bool is_same = text_equal(buffer_text(&bytes), expected);
    buffer_free(&bytes);
    fclose(file);
    return is_same;
}

static Output *begin(OutputOptions options, const OutputSchema *schema) {
    Error err;
    Output *output = NULL;
    ASSERT_OK(output_open(unit_runtime(), &options, &output, &err));
    ASSERT_OK(output_begin(output, schema, &err));
    return output;
}

static void append_share(Buffer *bytes, int32_t rank) {
    const size_t size = rank == 1 ? 0 : (5 << 20) + 7 * (size_t)rank;
    memset(buffer_room(bytes, size), 'a' + rank, size);
    bytes->size += size;
}

static void ranks_write_in_order_and_may_begin_again(void) {
    Runtime *const runtime = unit_runtime();
    Error err;
    const Place place = make_place("out");
    Output *const output = begin((OutputOptions){.path = place.path, .format = FORMAT_RAW}, NULL);
    Buffer bytes = {0};
    append_share(&bytes, runtime->rank);
    if (runtime->rank) {
        ASSERT_OK(output_add_bytes(output, buffer_text(&bytes), &err));
        ASSERT_OK(output_add_bytes(output, text_of("dropped"), &err));
        ASSERT_OK(output_begin(output, NULL, &err));
    }
    ASSERT_OK(output_add_bytes(output, buffer_text(&bytes), &err));
    ASSERT_OK(output_commit(output, OK, &err));
    ASSERT_OK(output_publish(output, &err));
    output_close(output);
    if (runtime->rank == 0) {
        for (int32_t rank = 1; rank < runtime->ranks; rank++) {
            append_share(&bytes, rank);
        }
        CU_ASSERT(file_holds(place.path, buffer_text(&bytes)) && count_entries(place.folder) == 1);
    }
    buffer_free(&bytes);
}

static const Field FIELD = {.name = "n", .type = TYPE_NUMBER};
static const OutputSchema SCHEMA = {.fields = &FIELD, .count = 1, .has_names = true};
static const char *const NAMES[] = {"out.csv", "out.h5", "out/"};

static void add_numbers(Output *output, const Number *numbers, uint32_t count, bool ends_in_gap) {
    Error err;
    Vector vector = {0};
    ASSERT_OK(vector_prepare(&vector, STORE_NUMBER, count + ends_in_gap, &err));
    memcpy(vector.numbers, numbers, count * sizeof *numbers);
    if (ends_in_gap) {
        vector_set_missing(&vector, count);
    }
    if (unit_runtime()->rank % 2 == 0) {
        vector_narrow(&vector);
    }
    ASSERT_OK(output_add(output, (Batch){&(const Vector *){&vector}, vector.rows}, &err));
    vector_free(&vector);
}

static void a_failure_on_the_last_rank_leaves_nothing(void) {
    Runtime *const runtime = unit_runtime();
    for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
        Error err;
        const Place place = make_place(NAMES[i]);
        Output *const output = begin((OutputOptions){.path = place.path}, &SCHEMA);
        add_numbers(output, &(Number){.coefficient = 1}, 1, false);
        const Status mine = runtime->rank == runtime->ranks - 1 ? fail_data(&err, "late") : OK;
        CU_ASSERT_EQUAL(output_commit(output, mine, &err), MPIMR_ERROR_DATA);
        CU_ASSERT_STRING_EQUAL(err.message, "late");
        output_close(output);
        CU_ASSERT(runtime->rank || count_entries(place.folder) == 0);
    }
}

static void what_appears_meanwhile_is_kept(void) {
    Runtime *const runtime = unit_runtime();
    for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
        Error err;
        const Place place = make_place(NAMES[i]);
        Output *const output = begin((OutputOptions){.path = place.path}, &SCHEMA);
        const bool is_folder = strchr(NAMES[i], '/');
        CU_ASSERT(runtime->rank || !(is_folder ? mkdir(place.path, S_IRWXU)
                                               : mknod(place.path, S_IFREG | S_IRUSR, 0)));
        ASSERT_OK(output_commit(output, OK, &err));
        CU_ASSERT_EQUAL(output_publish(output, &err), MPIMR_ERROR_USAGE);
        output_close(output);
        if (runtime->rank == 0) {
            CU_ASSERT(is_folder ? count_entries(place.path) == 0
                                : file_holds(place.path, text_of("")));
            CU_ASSERT_EQUAL(count_entries(place.folder), 1);
        }
    }
}

static void new_outputs_follow_the_umask(void) {
    const mode_t old = umask(027);
    for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
        Error err;
        const Place place = make_place(NAMES[i]);
        Output *const output = begin((OutputOptions){.path = place.path}, &SCHEMA);
        ASSERT_OK(output_commit(output, OK, &err));
        ASSERT_OK(output_publish(output, &err));
        output_close(output);
        struct stat made = {0};
        CU_ASSERT(unit_runtime()->rank ||
                  (!stat(place.path, &made) &&
                   (made.st_mode & ACCESSPERMS) == (S_ISDIR(made.st_mode) ? 0750 : 0640)));
    }
    umask(old);
}

/* Every rank adds 2.00 and a gap, and the last one then adds `last`. */
static const mpimr_table *keep_in_memory(Number last, bool everywhere) {
    Runtime *const runtime = unit_runtime();
    Error err;
    Output *const output =
        begin((OutputOptions){.format = FORMAT_MEMORY, .everywhere = everywhere}, &SCHEMA);
    add_numbers(output, &(Number){.coefficient = 200, .scale = 2}, 1, true);
    add_numbers(output, &last, runtime->rank == runtime->ranks - 1, false);
    ASSERT_OK(output_commit(output, OK, &err));
    const mpimr_table *const table = output_take_table(output);
    output_close(output);
    return table;
}

static void memory_columns_are_typed_by_all_ranks(void) {
    Runtime *const runtime = unit_runtime();
    const mpimr_table *table = keep_in_memory(number_exact(7, 0), false);
    const mpimr_column *column = table->columns;
    CU_ASSERT_EQUAL(table->rows, runtime->rank == runtime->ranks - 1 ? 3 : 2);
    CU_ASSERT(column->values.type == MPIMR_INT64 && *(const int64_t *)column->values.data == 2);
    CU_ASSERT(!column->missing[0] && column->missing[1] && !strcmp(column->name, "n"));
    output_table_free(table);

    table = keep_in_memory(number_exact(5, 1), false);
    column = table->columns;
    CU_ASSERT(column->values.type == MPIMR_FLOAT64 && *(const double *)column->values.data == 2);
    output_table_free(table);

    table = keep_in_memory(number_exact((Int128)UINT64_MAX, 0), true);
    column = table->columns;
    CU_ASSERT_FATAL(table->rows == 2 * (size_t)runtime->ranks + 1 &&
                    column->values.type == MPIMR_TEXT);
    const mpimr_bytes *const texts = column->values.data;
    CU_ASSERT_STRING_EQUAL(texts[0].data, "2");
    CU_ASSERT(column->missing[table->rows - 2] && texts[table->rows - 2].size == 0);
    CU_ASSERT_STRING_EQUAL(texts[table->rows - 1].data, "18446744073709551615");
    output_table_free(table);
}

UNIT_MAIN(TEST(ranks_write_in_order_and_may_begin_again),
          TEST(a_failure_on_the_last_rank_leaves_nothing), TEST(what_appears_meanwhile_is_kept),
          TEST(new_outputs_follow_the_umask), TEST(memory_columns_are_typed_by_all_ranks))
