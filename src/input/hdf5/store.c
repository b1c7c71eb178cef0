#include "input/hdf5/store.h"

#include "input/hdf5/heap.h"
#include "input/hdf5/sources.h"
#include "io/file.h"

#include <inttypes.h>

enum {
    FILE_TILE = 256 << 10,    /* stays in the cache between the read and its use */
    WIDE_FILE_TILE = 4 << 20, /* the most that wide rows take to fill a fair batch */
    FAIR_ROWS = 1024,
    LIBRARY_TILE = 8 << 20,
    MAX_CHUNK = 1 << 30,
    MAX_CHUNKS_ACROSS = 1 << 22
};

/* Whether the type's form in memory differs from its form in the file. */
static bool has_pointers(hid_t type) {
    return H5Tis_variable_str(type) > 0 || H5Tdetect_class(type, H5T_VLEN) > 0 ||
           H5Tdetect_class(type, H5T_REFERENCE) > 0;
}

static bool inspect_heap(Store *store, hid_t file, bool *has_usual_addresses) {
    const hid_t creation = H5Fget_create_plist(file);
    hsize_t user_block = 0;
    size_t address_size = 0;
    size_t length_size = 0;
    const bool is_known = creation >= 0 && H5Pget_userblock(creation, &user_block) >= 0 &&
                          H5Pget_sizes(creation, &address_size, &length_size) >= 0;
    hdf5_release(creation);
    store->base = user_block;
    *has_usual_addresses = address_size == 8 && length_size == 8;
    return is_known;
}

static Status locate_file(Store *store, bool *has_usual_addresses, Error *err) {
    const Node *const dataset = store->dataset;
    const hid_t file = H5Iget_file_id(dataset->id);
    void *handle = NULL;
    const bool is_found = file >= 0 && H5Fget_vfd_handle(file, H5P_DEFAULT, &handle) >= 0 &&
                          (!store->has_pointers || inspect_heap(store, file, has_usual_addresses));
    const Status status =
        is_found ? OK : fail_hdf5(err, dataset->file->path, "find the file of %s", dataset->path);
    store->fd = is_found ? *(const int *)handle : -1;
    hdf5_release(file);
    return status;
}

static uint64_t chunks_across(const Store *store) {
    uint64_t count = 1;
    for (uint32_t d = 1; d < store->rank; d++) {
        count *= (store->dims[d] + store->chunk[d] - 1) / store->chunk[d];
    }
    return count;
}

static uint64_t box_bytes(const Store *store, const hsize_t *box) {
    uint64_t bytes = store->element_size;
    for (uint32_t d = 0; d < store->rank; d++) {
        if (__builtin_mul_overflow(bytes, box[d], &bytes)) {
            return UINT64_MAX;
        }
    }
    return bytes;
}

static void tile_file(Store *store) {
    const Node *const dataset = store->dataset;
    const uint64_t row_bytes = dataset->step * store->element_size;
    const uint64_t rows =
        max_u64(FILE_TILE / row_bytes, min_u64(FAIR_ROWS, WIDE_FILE_TILE / row_bytes)) | 1;
    store->rank = 1;
    store->dims[0] = dataset->elements;
    /* Powers of two keep the tiles of all columns in step. */
    store->tile[0] = min_u64(dataset->elements, dataset->step << (63 - __builtin_clzll(rows)));
}

/* Runs of about that many bytes. */
static void tile_runs(Store *store, uint64_t size) {
    uint64_t room = max_u64(1, size / store->element_size);
    for (uint32_t d = store->rank; d-- > 0;) {
        store->tile[d] = min_u64(store->dims[d], room);
        room /= max_u64(1, store->tile[d]);
    }
}

static Status choose_route(Store *store, hid_t creation, Error *err) {
    const Node *const dataset = store->dataset;
    H5D_space_status_t space = H5D_SPACE_STATUS_ERROR;
    H5D_fill_value_t fill = H5D_FILL_VALUE_ERROR;
    /* An unwritten dataset behind a user block has a plausible offset too. */
    const bool is_plain = store->layout == H5D_CONTIGUOUS && !store->is_external &&
                          H5Dget_space_status(dataset->id, &space) >= 0 &&
                          space == H5D_SPACE_STATUS_ALLOCATED;
    const bool is_string = store->has_pointers && H5Tis_variable_str(dataset->type) > 0 &&
                           H5Pfill_value_defined(creation, &fill) >= 0 &&
                           fill != H5D_FILL_VALUE_USER_DEFINED;
    bool has_usual_addresses = false;
    if (is_plain || is_string) {
        TRY(locate_file(store, &has_usual_addresses, err));
    }
    const bool is_direct = !store->has_pointers || (is_string && has_usual_addresses);
    /* The library reads any part of an unfiltered chunk without holding the rest. */
    const bool follows_chunks =
        store->layout == H5D_CHUNKED && chunks_across(store) <= MAX_CHUNKS_ACROSS &&
        (store->pipeline.count || box_bytes(store, store->chunk) <= LIBRARY_TILE);
    store->route = is_direct && is_plain                                        ? ROUTE_FILE
                   : is_direct && follows_chunks && store->pipeline.is_built_in ? ROUTE_CHUNKS
                                                                                : ROUTE_LIBRARY;
    if (is_string && store->route != ROUTE_LIBRARY) {
        store->has_heap_references = true;
        store->element_size = HEAP_REFERENCE_SIZE;
    }
    if (store->route == ROUTE_FILE) {
        store->offset = H5Dget_offset(dataset->id);
        tile_file(store);
    } else if (follows_chunks) {
        memcpy(store->tile, store->chunk, sizeof store->tile);
    } else {
        /* Each tile inflates anew the sources' chunks at its ends, so those tiles are large. */
        tile_runs(store, store->layout == H5D_VIRTUAL ? LIBRARY_TILE : FILE_TILE);
    }
    store->tile_elements = box_bytes(store, store->tile) / store->element_size;
    return OK;
}

static Status read_layout(Store *store, hid_t creation, Error *err) {
    const Node *const dataset = store->dataset;
    store->layout = H5Pget_layout(creation);
    store->is_external = H5Pget_external_count(creation) > 0;
    if (store->layout == H5D_CHUNKED) {
        unsigned options = 0;
        bool is_sound = H5Pget_chunk_opts(creation, &options) >= 0 &&
                        H5Pget_chunk(creation, H5S_MAX_RANK, store->chunk) == (int)dataset->rank;
        for (uint32_t d = 0; d < store->rank; d++) {
            is_sound = is_sound && store->chunk[d];
        }
        if (!is_sound) {
            return fail_data(err, "%s: %s has a damaged chunk shape", dataset->file->path,
                             dataset->path);
        }
        store->has_raw_edges = options & H5D_CHUNK_DONT_FILTER_PARTIAL_CHUNKS;
        TRY(pipeline_read(dataset, creation, &store->pipeline, err));
    }
    return dataset->elements ? choose_route(store, creation, err) : OK;
}

Status store_inspect(Store *store, Node *dataset, Error *err) {
    if (dataset->store) {
        *store = *dataset->store;
        store->fd = dataset->file->fd;
        return OK;
    }
    TRY(sources_check_not_replaced(dataset, err));
    *store = (Store){.dataset = dataset,
                     .rank = dataset->rank ? dataset->rank : 1,
                     .dims = {1},
                     .element_size = max_u64(1, H5Tget_size(dataset->type)),
                     .has_pointers = has_pointers(dataset->type)};
    memcpy(store->dims, dataset->dims, dataset->rank * sizeof *store->dims);
    const hid_t creation = H5Dget_create_plist(dataset->id);
    if (creation < 0) {
        return fail_hdf5(err, dataset->file->path, "read the layout of %s", dataset->path);
    }
    const Status status = read_layout(store, creation, err);
    hdf5_release(creation);
    return status;
}

bool store_remember(Node *dataset) {
    Hdf5File *const file = dataset->file;
    if (dataset->store) {
        return true;
    }
    Store *const store = arena_array(&file->arena, 1, sizeof *store);
    Error ignored; /* the scan meets it again */
    void *own = NULL;
    const bool is_plain =
        store && dataset->elements && store_inspect(store, dataset, &ignored) == OK &&
        store->route == ROUTE_FILE && !store->has_pointers &&
        H5Fget_vfd_handle(file->id, H5P_DEFAULT, &own) >= 0 && *(const int *)own == store->fd;
    dataset->store = is_plain ? store : NULL;
    return is_plain;
}

Status store_ready(Store *store, Decoder *decoder, uint64_t limit, Error *err) {
    const Node *const dataset = store->dataset;
    const uint64_t held = box_bytes(store, store->pipeline.count ? store->chunk : store->tile);
    if (held > MAX_CHUNK) {
        return fail_data(err,
                         "%s: %s has chunks of %" PRIu64
                         " bytes, past the limit of 1 GiB; h5repack "
                         "can store it in smaller ones",
                         dataset->file->path, dataset->path, held);
    }
    if (store->layout == H5D_VIRTUAL && !store->has_pointers) {
        TRY(virtual_open(dataset, decoder, limit, &store->virtual, err));
    }
    if (store->virtual) {
        tile_runs(store, FILE_TILE);
        store->tile_elements = box_bytes(store, store->tile) / store->element_size;
    }
    return OK;
}

void store_close(Store *store) {
    virtual_close(store->virtual);
}

static void *allocate_pointee(size_t size, void *arena) {
    return arena_array(arena, 1, size);
}

static void keep_pointee(void *pointee, void *arena) {
    (void)pointee;
    (void)arena;
}

static Status fetch_by_library(const Store *store, const hsize_t *corner, Chunk *tile,
                               Arena *pointees, Error *err) {
    const Node *const dataset = store->dataset;
    const hsize_t origin[H5S_MAX_RANK] = {0};
    hsize_t extent[H5S_MAX_RANK];
    for (uint32_t d = 0; d < store->rank; d++) {
        extent[d] = min_u64(store->tile[d], store->dims[d] - corner[d]);
    }
    /* The library leaves alone what was never written and has no fill value. */
    memset(tile->bytes, 0, tile->size);
    arena_reset(pointees);
    const hid_t from = H5Dget_space(dataset->id);
    const hid_t to = H5Screate_simple((int)store->rank, store->tile, NULL);
    const hid_t transfer = H5Pcreate(H5P_DATASET_XFER);
    const bool is_read =
        from >= 0 && to >= 0 && transfer >= 0 &&
        (!dataset->rank ||
         H5Sselect_hyperslab(from, H5S_SELECT_SET, corner, NULL, extent, NULL) >= 0) &&
        H5Sselect_hyperslab(to, H5S_SELECT_SET, origin, NULL, extent, NULL) >= 0 &&
        H5Pset_vlen_mem_manager(transfer, allocate_pointee, pointees, keep_pointee, NULL) >= 0 &&
        H5Dread(dataset->id, dataset->type, to, from, transfer, tile->bytes) >= 0;
    const Status status =
        is_read ? OK : fail_hdf5(err, dataset->file->path, "read %s", dataset->path);
    hdf5_release(transfer);
    hdf5_release(to);
    hdf5_release(from);
    return status;
}

static Status fetch_chunk(const Store *store, const hsize_t *corner, size_t stored_size,
                          Decoder *decoder, Chunk *tile, Error *err) {
    const Node *const dataset = store->dataset;
    const bool is_filtered = store->pipeline.count;
    if (is_filtered ? stored_size > 2 * tile->size + 4096 : stored_size != tile->size) {
        return fail_data(err, "it is damaged: it claims %zu bytes", stored_size);
    }
    decoder->stored.size = 0;
    char *const into = is_filtered ? buffer_room(&decoder->stored, stored_size) : tile->bytes;
    if (!into) {
        return fail_memory(err);
    }
    uint32_t skipped = 0;
#if H5_VERSION_GE(2, 0, 0)
    size_t room = stored_size;
    const herr_t result = H5Dread_chunk2(dataset->id, H5P_DEFAULT, corner, &skipped, into, &room);
#else
    const herr_t result = H5Dread_chunk(dataset->id, H5P_DEFAULT, corner, &skipped, into);
#endif
    if (result < 0) {
        return fail_hdf5(err, "HDF5", "read it");
    }
    if (!is_filtered) {
        return OK;
    }
    decoder->stored.size = stored_size;
    for (uint32_t d = 0; store->has_raw_edges && d < store->rank; d++) {
        skipped |= corner[d] + store->tile[d] > store->dims[d] ? UINT32_MAX : 0;
    }
    return pipeline_undo(&store->pipeline, skipped, decoder, tile, err);
}

static Status fetch_virtual(const Store *store, const hsize_t *corner, Chunk *tile, bool *is_read,
                            Error *err) {
    uint64_t first = 0;
    uint64_t count = 1;
    for (uint32_t d = 0; d < store->rank; d++) {
        first = first * store->dims[d] + corner[d];
        count *= min_u64(store->tile[d], store->dims[d] - corner[d]);
    }
    return virtual_read(store->virtual, first, count, tile->bytes, is_read, err);
}

static Status fetch_run(const Store *store, uint64_t index, Chunk *tile, Error *err) {
    const Hdf5File *const file = store->dataset->file;
    const uint64_t first = index * store->tile[0];
    const size_t size = min_u64(tile->size, (store->dims[0] - first) * store->element_size);
    file->runtime->counters.bytes_read += size;
    return file_read_at(store->fd, file->path, tile->bytes, size,
                        store->offset + first * store->element_size, err);
}

static Status fetch_box(Store *store, uint64_t index, Decoder *decoder, Chunk *tile,
                        Arena *pointees, Error *err) {
    const Node *const dataset = store->dataset;
    Hdf5File *const file = dataset->file;
    hsize_t corner[H5S_MAX_RANK] = {0};
    for (uint32_t d = store->rank; d-- > 0;) {
        const uint64_t across = (store->dims[d] + store->tile[d] - 1) / store->tile[d];
        corner[d] = index % across * store->tile[d];
        index /= across;
    }
    bool is_read = false;
    TRY(store->virtual ? fetch_virtual(store, corner, tile, &is_read, err) : OK);
    if (is_read) {
        return OK;
    }
    if (store->route == ROUTE_LIBRARY && !store->is_checked) {
        TRY(sources_ready(store->dataset, err));
        store->is_checked = true;
    }
    hsize_t stored_size = 0;
    if (store->layout == H5D_CHUNKED && store->tile[0] == store->chunk[0] &&
        H5Dget_chunk_storage_size(dataset->id, corner, &stored_size) < 0) {
        stored_size = 0;
    }
    file->runtime->counters.bytes_read +=
        stored_size || store->route == ROUTE_CHUNKS ? stored_size : tile->size;
    if (store->route == ROUTE_CHUNKS && stored_size) {
        return error_prefix(fetch_chunk(store, corner, stored_size, decoder, tile, err), err,
                            "%s: the chunk of %s at row %" PRIu64, file->path, dataset->path,
                            (uint64_t)corner[0]);
    }
    /* Here also for a chunk with no size: the library tells an unwritten one from a bad index. */
    TRY(fetch_by_library(store, corner, tile, pointees, err));
    if (store->has_heap_references) {
        memset(tile->bytes, 0, tile->size);
    }
    return OK;
}

Status store_fetch(Store *store, uint64_t index, Decoder *decoder, Chunk *tile, Arena *pointees,
                   Error *err) {
    tile->is_shuffled = false;
    if (store->route == ROUTE_FILE) {
        return fetch_run(store, index, tile, err);
    }
    const Hdf5File *const file = store->dataset->file;
    const Visit visit = visit_begin(file->runtime, file->path);
    const Status status = fetch_box(store, index, decoder, tile, pointees, err);
    visit_end(visit);
    return status;
}
