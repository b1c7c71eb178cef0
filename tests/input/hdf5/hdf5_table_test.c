/* Random datasets, read in random pieces, against what H5Dread() makes of them. */
#include "input/hdf5/hdf5_table.h"
#include "io/hdf5_support.h"
#include "kernel/isa.h"
#include "support/unit.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROUNDS = 500, MOST_RANK = 4, MOST_PARTS = 3, TEXT_ROOM = 48 };

typedef struct Sample {
    char path[PATH_MAX];
    hid_t parts[MOST_PARTS]; /* the types of a compound's members, or the one type */
    uint32_t part_count;
    bool is_compound;
    bool is_matrix; /* read as columns of its group */
    uint32_t rank;
    hsize_t dims[MOST_RANK];
    size_t count;
    Number *numbers[MOST_PARTS]; /* as the library reads each part */
    char *texts[MOST_PARTS];
} Sample;

static const char *const PART_NAMES[] = {"a", "b", "c"};
static uint64_t seed;

static uint32_t below(uint64_t bound) {
    return (uint32_t)(unit_random(&seed) % max_u64(1, bound));
}

static hid_t random_type(void) {
    const hid_t plain[] = {H5T_STD_I8LE,   H5T_STD_I16LE, H5T_STD_I32LE, H5T_STD_I64LE,
                           H5T_STD_U8LE,   H5T_STD_U16LE, H5T_STD_U32LE, H5T_STD_U64LE,
                           H5T_IEEE_F32LE, H5T_IEEE_F64LE};
    const uint32_t kind = below(16);
    const hid_t type = H5Tcopy(kind < 10    ? plain[kind]
                               : kind < 12  ? H5T_IEEE_F32LE
                               : kind == 12 ? H5T_STD_I32LE
                                            : H5T_C_S1);
    if (kind == 10 || kind == 11) { /* a half, or a bfloat16 */
        const size_t mantissa = kind == 10 ? 10 : 7;
        H5Tset_fields(type, 15, mantissa, 15 - mantissa, 0, mantissa);
        H5Tset_size(type, 2);
        H5Tset_ebias(type, kind == 10 ? 15 : 127);
    } else if (kind == 12) {
        H5Tset_precision(type, 19);
        H5Tset_offset(type, 3);
    } else if (kind > 12) {
        H5Tset_size(type, kind == 13 ? 1 + below(TEXT_ROOM - 1) : kind == 14 ? 8 : H5T_VARIABLE);
        H5Tset_strpad(type, kind == 13 && below(2) ? H5T_STR_SPACEPAD : H5T_STR_NULLPAD);
    }
    if (kind <= 12 && below(3) == 0) {
        H5Tset_order(type, H5T_ORDER_BE);
    }
    return type;
}

static bool is_text(hid_t type) {
    return H5Tget_class(type) == H5T_STRING;
}

static bool has_pointers(hid_t type) {
    return H5Tis_variable_str(type) > 0 || H5Tdetect_class(type, H5T_VLEN) > 0;
}

static void fill_value(hid_t type, char *to, bool is_tame) {
    static const char WORDS[] = "pack my box with five dozen liquor jugs, and then some more";
    const char *const word = WORDS + below(sizeof WORDS);
    const size_t width = H5Tget_size(type);
    if (H5Tis_variable_str(type) > 0) {
        const char *const string = below(20) ? word + (word < WORDS + 16 ? 16 : 0) : NULL;
        memcpy(to, &string, sizeof string);
    } else if (is_text(type)) {
        memset(to, H5Tget_strpad(type) == H5T_STR_SPACEPAD ? ' ' : 0, width);
        memcpy(to, word, strnlen(word, width));
    } else {
        for (size_t i = 0; i < width; i++) {
            to[i] = (char)below(is_tame ? 64 : 256);
        }
    }
}

static hid_t random_creation(const Sample *sample, hid_t type) {
    const hid_t creation = H5Pcreate(H5P_DATASET_CREATE);

    if (below(4) == 0) {
        const bool is_compact = sample->count * H5Tget_size(type) < 16000 && below(3) == 0;
        H5Pset_layout(creation, is_compact ? H5D_COMPACT : H5D_CONTIGUOUS);
        return creation;
    }
    hsize_t chunk[MOST_RANK];
    for (uint32_t d = 0; d < sample->rank; d++) {
        const hsize_t size = sample->dims[d];
        chunk[d] = below(4) == 0                ? size
                   : size < 50 && below(4) == 0 ? 1
                                                : 1 + size / 40 + below(size + 2);
    }
    H5Pset_chunk(creation, (int)sample->rank, chunk);
    const uint32_t checksum = has_pointers(type) ? 0 : below(5);
    if (below(5) == 0 && H5Tget_class(type) == H5T_INTEGER) {
        H5Pset_nbit(creation); /* one that only the library can undo */
    }
    if (checksum == 1) {
        H5Pset_fletcher32(creation);
    }
    if (below(2)) {
        H5Pset_shuffle(creation);
    }
    if (below(3)) {
        H5Pset_deflate(creation, 1);
    }
    if (checksum == 2) {
        H5Pset_fletcher32(creation);
    }
    if (below(5) == 0) {
        H5Pset_chunk_opts(creation, H5D_CHUNK_DONT_FILTER_PARTIAL_CHUNKS);
    }
    if (below(3) == 0 && !has_pointers(type) && !sample->is_compound) {
        char fill[TEXT_ROOM];
        fill_value(type, fill, true);
        H5Pset_fill_value(creation, type, fill);
    }
    return creation;
}

/* Sometimes only the first rows, or none, so that some storage is never allocated. */
static void write_values(const Sample *sample, hid_t dataset, hid_t type) {
    const size_t size = H5Tget_size(type);
    char *const values = calloc(sample->count, size);
    const bool is_tame = below(2);
    for (uint32_t p = 0; p < sample->part_count; p++) {
        const size_t offset = sample->is_compound ? H5Tget_member_offset(type, p) : 0;
        for (size_t i = 0; i < sample->count; i++) {
            fill_value(sample->parts[p], values + i * size + offset, is_tame);
        }
    }
    const hsize_t origin[MOST_RANK] = {0};
    hsize_t extent[MOST_RANK];
    memcpy(extent, sample->dims, sizeof extent);
    extent[0] = below(5) ? extent[0] : below(2) * below(extent[0]);
    const hid_t space = H5Dget_space(dataset);
    if (extent[0]) {
        H5Sselect_hyperslab(space, H5S_SELECT_SET, origin, NULL, extent, NULL);
        CU_ASSERT(H5Dwrite(dataset, type, space, space, H5P_DEFAULT, values) >= 0);
    }
    H5Sclose(space);
    free(values);
}

static void read_part(Sample *sample, hid_t dataset, uint32_t p) {
    const hid_t stored = sample->parts[p];
    const bool is_real = H5Tget_class(stored) == H5T_FLOAT;
    const bool is_variable = H5Tis_variable_str(stored) > 0;
    const bool is_signed = !is_real && !is_text(stored) && H5Tget_sign(stored) == H5T_SGN_2;
    const hid_t plain = H5Tcopy(is_text(stored) ? stored
                                : is_real       ? H5T_NATIVE_DOUBLE
                                : is_signed     ? H5T_NATIVE_INT64
                                                : H5T_NATIVE_UINT64);
    if (is_text(stored) && !is_variable) {
        H5Tset_size(plain, TEXT_ROOM);
        H5Tset_strpad(plain, H5T_STR_NULLTERM);
    }
    const hid_t record = H5Tcreate(H5T_COMPOUND, H5Tget_size(plain));
    H5Tinsert(record, PART_NAMES[p], 0, plain);
    void *const values = calloc(sample->count, H5Tget_size(plain));
    CU_ASSERT(H5Dread(dataset, sample->is_compound ? record : plain, H5S_ALL, H5S_ALL, H5P_DEFAULT,
                      values) >= 0);
    sample->numbers[p] = calloc(sample->count, sizeof(Number));
    sample->texts[p] = calloc(sample->count, TEXT_ROOM);
    for (size_t i = 0; i < sample->count; i++) {
        if (is_text(stored)) {
            char *const text = is_variable ? ((char **)values)[i] : (char *)values + i * TEXT_ROOM;
            snprintf(sample->texts[p] + i * TEXT_ROOM, TEXT_ROOM, "%s", text ? text : "");
            H5free_memory(is_variable ? text : NULL);
        } else {
            sample->numbers[p][i] = is_real     ? number_real(((double *)values)[i])
                                    : is_signed ? number_exact(((int64_t *)values)[i], 0)
                                                : number_exact(((uint64_t *)values)[i], 0);
        }
    }
    free(values);
    H5Tclose(record);
    H5Tclose(plain);
}

/* Runs of the first dimension, some of them moved, left out, or cut short in the last dimension. */
static hid_t create_view(const Sample *sample, hid_t file, hid_t type) {
    const hid_t creation = H5Pcreate(H5P_DATASET_CREATE);
    const hid_t to = H5Screate_simple((int)sample->rank, sample->dims, NULL);
    const hid_t from = H5Scopy(to);
    if (!sample->is_compound) {
        char fill[TEXT_ROOM];
        fill_value(type, fill, true);
        H5Pset_fill_value(creation, type, fill);
    }
    for (hsize_t row = 0, rows = 0; row < sample->dims[0];
         row += rows + (below(4) ? 0 : below(9))) {
        hsize_t corner[MOST_RANK] = {row};
        hsize_t extent[MOST_RANK];
        memcpy(extent, sample->dims, sizeof extent);
        rows = extent[0] = 1 + below(sample->dims[0] - row);
        extent[sample->rank - 1] -= extent[sample->rank - 1] > 1 && below(20) == 0;
        H5Sselect_hyperslab(to, H5S_SELECT_SET, corner, NULL, extent, NULL);
        corner[0] = below(sample->dims[0] - rows + 1);
        H5Sselect_hyperslab(from, H5S_SELECT_SET, corner, NULL, extent, NULL);
        H5Pset_virtual(creation, to, ".", "source/v", from);
    }
    const hid_t view = H5Dcreate2(file, "v", type, to, H5P_DEFAULT, creation, H5P_DEFAULT);
    H5Sclose(from);
    H5Sclose(to);
    H5Pclose(creation);
    return view;
}

static hid_t choose_type(Sample *sample) {
    sample->is_compound = !sample->is_matrix && below(4) == 0;
    sample->part_count = sample->is_compound ? 1 + below(MOST_PARTS) : 1;
    size_t offsets[MOST_PARTS];
    size_t size = 0;
    for (uint32_t p = 0; p < sample->part_count; p++) {
        sample->parts[p] = random_type();
        offsets[p] = size + below(3);
        size = offsets[p] + H5Tget_size(sample->parts[p]);
    }
    const hid_t type =
        sample->is_compound ? H5Tcreate(H5T_COMPOUND, size) : H5Tcopy(*sample->parts);
    for (uint32_t p = 0; sample->is_compound && p < sample->part_count; p++) {
        H5Tinsert(type, PART_NAMES[p], offsets[p], sample->parts[p]);
    }
    return type;
}

static void make_sample(Sample *sample) {
    static const uint32_t LONGEST[] = {12000, 150, 30, 12};
    *sample = (Sample){.is_matrix = below(4) == 0, .count = 1};
    sample->rank = sample->is_matrix ? 2 : below(2) ? 1 : 1 + below(MOST_RANK);
    hsize_t limits[MOST_RANK];
    for (uint32_t d = 0; d < sample->rank; d++) {
        sample->dims[d] = 1 + below(!sample->is_matrix ? LONGEST[sample->rank - 1] : d ? 7 : 6000);
        sample->count *= sample->dims[d];
        limits[d] = H5S_UNLIMITED;
    }
    snprintf(sample->path, sizeof sample->path, "%s/sample.h5", unit_folder());
    const hid_t file_creation = H5Pcreate(H5P_FILE_CREATE);
    H5Pset_userblock(file_creation, below(3) ? 0 : 1024);
    const hid_t file = H5Fcreate(sample->path, H5F_ACC_TRUNC, file_creation, H5P_DEFAULT);
    const hid_t type = choose_type(sample);
    const hid_t creation = random_creation(sample, type);
    const hid_t space = H5Screate_simple((int)sample->rank, sample->dims,
                                         H5Pget_layout(creation) == H5D_CHUNKED ? limits : NULL);
    const hid_t group = H5Gcreate2(file, "source", H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    const bool is_virtual = !has_pointers(type) && below(5) == 0;
    const hid_t dataset =
        H5Dcreate2(is_virtual ? group : file, "v", type, space, H5P_DEFAULT, creation, H5P_DEFAULT);
    CU_ASSERT_FATAL(dataset >= 0);
    write_values(sample, dataset, type);
    const hid_t view = is_virtual ? create_view(sample, file, type) : 0;
    for (uint32_t p = 0; p < sample->part_count; p++) {
        read_part(sample, is_virtual ? view : dataset, p);
    }
    const hid_t ids[] = {view, group, dataset, space, creation, type, file, file_creation};
    for (size_t i = 0; i < COUNT_OF(ids); i++) {
        hdf5_release(ids[i]);
    }
}

static void free_sample(Sample *sample) {
    for (uint32_t p = 0; p < sample->part_count; p++) {
        H5Tclose(sample->parts[p]);
        free(sample->numbers[p]);
        free(sample->texts[p]);
    }
}

static uint32_t dimension_columns(const Sample *sample) {
    return sample->is_matrix || sample->rank == 1 ? 0 : sample->rank;
}

static Number expected_number(const Sample *sample, uint32_t column, uint64_t row) {
    if (sample->is_matrix) {
        return sample->numbers[0][row * sample->dims[1] + column];
    }
    if (column >= dimension_columns(sample)) {
        return sample->numbers[column - dimension_columns(sample)][row];
    }
    for (uint32_t d = sample->rank - 1; d > column; d--) {
        row /= sample->dims[d];
    }
    return number_exact(row % sample->dims[column], 0);
}

static bool cell_is_right(const Sample *sample, uint32_t column, uint64_t row, const Vector *vector,
                          uint32_t i) {
    if (vector->storage == STORE_TEXT) {
        const char *const text =
            sample->is_matrix ? sample->texts[0] + (row * sample->dims[1] + column) * TEXT_ROOM
                              : sample->texts[column - dimension_columns(sample)] + row * TEXT_ROOM;
        return text_equal(vector_text(vector, i), text_of(text)) &&
               vector_is_missing(vector, i) == !*text;
    }
    const Number wanted = expected_number(sample, column, row);
    const Number found = vector_number(vector, i);
    return vector_is_missing(vector, i) == (isnan(wanted.real) != 0) &&
           found.is_real == wanted.is_real && found.coefficient == wanted.coefficient &&
           found.real == (isnan(wanted.real) ? 0 : wanted.real);
}

/* Every column is loaded twice before any is looked at, since all values must last the block. */
static void check_block(const Sample *sample, Table *table, uint64_t first, uint32_t rows) {
    enum { LOADS = 2 * (MOST_RANK + MOST_PARTS) };
    static uint32_t picks[BATCH_ROWS];
    Vector vectors[LOADS] = {{0}};
    Error err;
    uint32_t count = 0;
    for (uint32_t row = below(rows), gap = 2 + below(300); row < rows && count < rows;
         row += below(gap)) {
        picks[count++] = row;
    }
    for (uint32_t i = 0; i < 2 * table->schema.count; i++) {
        const bool is_sparse = i < table->schema.count;
        ASSERT_OK(table->functions->load(table, i % table->schema.count, is_sparse ? picks : NULL,
                                         is_sparse ? count : rows, &vectors[i], &err));
    }
    bool is_right = true;
    for (uint32_t i = 0; i < 2 * table->schema.count; i++) {
        const bool is_sparse = i < table->schema.count;
        for (uint32_t k = 0; k < (is_sparse ? count : rows); k++) {
            is_right =
                is_right && cell_is_right(sample, i % table->schema.count,
                                          first + (is_sparse ? picks[k] : k), &vectors[i], k);
        }
        vector_free(&vectors[i]);
    }
    CU_ASSERT(is_right);
}

static void check_skipped(const Sample *sample, const Cutoff *cutoff, uint64_t first,
                          uint64_t count) {
    bool all_lose = true;
    for (uint64_t row = first; row < first + count; row++) {
        const Number value = expected_number(sample, cutoff->column, row);
        all_lose =
            all_lose && (isnan(value.real) ||
                         number_compare(value, cutoff->bound) * (cutoff->descending ? 1 : -1) < 0);
    }
    CU_ASSERT(all_lose);
}

/* The best of many values, so that most rows lose. */
static Cutoff random_cutoff(const Sample *sample, const Schema *schema, uint64_t rows) {
    Cutoff cutoff = {.column = below(schema->count), .descending = below(2)};
    for (uint32_t i = 0; i < 500 && type_is_number(schema->columns[cutoff.column].field.type);
         i++) {
        const Number value = expected_number(sample, cutoff.column, below(rows));
        if (!isnan(value.real) &&
            (!cutoff.is_set || (number_compare(value, cutoff.bound) > 0) == cutoff.descending)) {
            cutoff.bound = value;
            cutoff.is_set = true;
        }
    }
    return cutoff;
}

/* Returns the bytes that were read, not counting any sample of strings. */
static uint64_t check_pieces(const Sample *sample, Runtime *runtime, uint32_t pieces,
                             bool has_cutoff) {
    static const bool WANTED[] = {true, true, true, true, true, true, true};
    const uint64_t rows = sample->is_matrix ? sample->dims[0] : sample->count;
    const InputFile file = {
        .path = sample->path, .table = sample->is_matrix ? "/" : "v", .size = 1000};
    const InputOptions options = {0};
    Error err;
    uint64_t row = 0;
    uint64_t bytes = 0;
    for (uint32_t p = 0; p < pieces; p++) {
        Table *table = NULL;
        ASSERT_OK(hdf5_table_open(runtime, &file, &options, &table, &err));
        CU_ASSERT_EQUAL_FATAL(table->schema.count,
                              sample->is_matrix ? sample->dims[1]
                                                : dimension_columns(sample) + sample->part_count);
        runtime->counters.bytes_read = 0;
        const Piece piece = {.begin = file.size * p / pieces, .end = file.size * (p + 1) / pieces};
        const Cutoff cutoff =
            has_cutoff ? random_cutoff(sample, &table->schema, rows) : (Cutoff){0};
        ASSERT_OK(table->functions->begin(table, &piece, WANTED, &err));
        for (RowBlock block = {.rows = 1}; block.rows; row += block.skipped + block.rows) {
            ASSERT_OK(table->functions->next(table, &cutoff, &block, &err));
            CU_ASSERT_FATAL(row + block.skipped + block.rows <= rows);
            check_skipped(sample, &cutoff, row, block.skipped);
            if (block.rows) {
                check_block(sample, table, row + block.skipped, block.rows);
            }
        }
        bytes += runtime->counters.bytes_read;
        table->functions->close(table);
    }
    CU_ASSERT_EQUAL(row, rows);
    return bytes;
}

/* What the compressed chunks take in the file, or 0 if that says nothing of the bytes to read. */
static uint64_t compressed_size(const Sample *sample) {
    const hid_t file = H5Fopen(sample->path, H5F_ACC_RDONLY, H5P_DEFAULT);
    const hid_t dataset = H5Dopen2(file, "v", H5P_DEFAULT);
    const hid_t creation = H5Dget_create_plist(dataset);
    bool is_plain = H5Pget_nfilters(creation) > 0;
    for (int i = 0; i < H5Pget_nfilters(creation); i++) {
        is_plain = is_plain && H5Pget_filter2(creation, (unsigned)i, NULL, NULL, NULL, 0, NULL,
                                              NULL) != H5Z_FILTER_NBIT;
    }
    for (uint32_t p = 0; p < sample->part_count; p++) {
        is_plain = is_plain && H5Tis_variable_str(sample->parts[p]) <= 0;
    }
    const uint64_t size = is_plain ? H5Dget_storage_size(dataset) : 0;
    H5Pclose(creation);
    H5Dclose(dataset);
    H5Fclose(file);
    return size;
}

static void every_path_agrees_with_the_library(void) {
    Runtime runtime = {.ranks = 1, .spill_folder = unit_folder()};
    for (uint32_t round = 0; round < ROUNDS && !CU_get_number_of_failures(); round++) {
        seed = round;
        Sample sample;
        make_sample(&sample);
        runtime.isa = isa_is_supported(round % ISA_COUNT) ? round % ISA_COUNT : ISA_PORTABLE;
        runtime.memory_budget = below(3) ? 1 << 28 : 1 + below(1 << 16);
        const uint64_t bytes = check_pieces(&sample, &runtime, 1 + below(5), false);
        const uint64_t stored = compressed_size(&sample);
        CU_ASSERT(!stored || bytes == stored); /* each chunk was fetched once */
        check_pieces(&sample, &runtime, 1 + below(2), true);
        free_sample(&sample);
        CU_ASSERT_EQUAL(H5Fget_obj_count(H5F_OBJ_ALL, H5F_OBJ_ALL), 0);
        if (CU_get_number_of_failures()) {
            printf("failed with seed %u\n", round);
        }
    }
    CU_ASSERT(runtime.counters.spill_bytes > 0);
}

UNIT_MAIN(TEST(every_path_agrees_with_the_library))
