#include "input/hdf5/tiles.h"

#include "base/memory.h"
#include "io/file.h"

#include <stdlib.h>
#include <unistd.h>

enum {
    SMALL_BANDS = 256 << 10, /* bands are kept together up to this, to fill a batch */
    HUGE_PAGE = 2 << 20,
    CACHE_LINE = 64,
    TILE_PAD = PEEK_PAD + VECTOR_PAD * sizeof(uint64_t)
};

static uint64_t divide_up(uint64_t a, uint64_t b) {
    return a > b ? (a - 1) / max_u64(1, b) + 1 : a > 0;
}

/* The dimension along which bands follow one another. A matrix's columns are read one by one, so
 * all tiles beside each other count as a band there. */
static uint32_t band_dimension(const Store *store) {
    uint32_t d = 0;
    while (store->dataset->step == 1 && d + 1 < store->rank && store->tile[d] == 1) {
        d++;
    }
    return d;
}

Bands tiles_bands(const Store *store) {
    const uint32_t along = band_dimension(store);
    uint64_t inner = 1;
    for (uint32_t d = along + 1; d < store->rank; d++) {
        inner *= store->dims[d];
    }
    return (Bands){store->dims[along] * inner,
                   min_u64(store->tile[along], store->dims[along]) * inner};
}

uint64_t tiles_reach(const Tiles *tiles, uint64_t element) {
    const Bands bands = tiles->bands;
    const uint64_t in_period = divide_up(bands.period, bands.size);
    const uint64_t band = element % bands.period / bands.size + tiles->bands_kept;
    return (element / bands.period + band / in_period) * bands.period +
           band % in_period * bands.size;
}

static void join_dimensions(Tiles *tiles) {
    const Store *const store = &tiles->store;
    tiles->rank = store->rank;
    for (uint32_t d = 0; d < store->rank; d++) {
        tiles->dims[d] = store->dims[d];
        tiles->tile[d] = store->tile[d];
    }
    for (uint32_t d = store->rank - 1; d > 0 && tiles->tile[d] == tiles->dims[d]; d--) {
        tiles->dims[d - 1] *= tiles->dims[d];
        tiles->tile[d - 1] *= tiles->tile[d];
        tiles->rank--;
    }
}

static size_t slot_size(const Tiles *tiles) {
    return divide_up(tiles->slot_elements * tiles->store.element_size, CACHE_LINE) * CACHE_LINE;
}

static Status plan_slots(Tiles *tiles, uint64_t limit, Error *err) {
    const Store *const store = &tiles->store;
    const Node *const dataset = store->dataset;
    uint64_t across = 1;
    for (uint32_t d = band_dimension(store) + 1; d < store->rank; d++) {
        across *= divide_up(store->dims[d], store->tile[d]);
    }
    const uint64_t touched =
        max_u64(1, dataset->step > 1 ? min_u64(across, dataset->users) : across);
    const uint64_t tile_size = store->tile_elements * store->element_size;
    const Bands bands = tiles->bands;
    const uint64_t all_bands =
        dataset->elements / bands.period * divide_up(bands.period, bands.size);
    const uint64_t to_fill_batch =
        min_u64(all_bands, divide_up(BATCH_ROWS * dataset->step, bands.size));
    tiles->bands_kept =
        max_u64(1, min_u64(to_fill_batch, min_u64(SMALL_BANDS, limit) / tile_size / touched));
    tiles->slot_count = across * tiles->bands_kept;
    tiles->slot_elements = store->tile_elements;
    if (touched > 1 && touched * tile_size > limit) {
        tiles->slot_elements = divide_up(max_u64(limit, 1), touched * store->element_size);
        TRY(file_open_scratch(dataset->file->runtime->spill_folder, &tiles->scratch, err));
    }
    tiles->memory_size = touched * tiles->bands_kept * slot_size(tiles) + CACHE_LINE + TILE_PAD;
    tiles->memory = tiles->memory_size >= HUGE_PAGE ? memory_map(tiles->memory_size)
                                                    : malloc(tiles->memory_size);
    tiles->memory_used = -(uintptr_t)tiles->memory % CACHE_LINE;
    tiles->slots = calloc(tiles->slot_count, sizeof *tiles->slots);
    return tiles->memory && tiles->slots ? OK : fail_memory(err);
}

Status tiles_open(Tiles *tiles, Node *dataset, Decoder *decoder, uint64_t limit, Error *err) {
    *tiles = (Tiles){.decoder = decoder, .scratch = -1};
    TRY(store_inspect(&tiles->store, dataset, err));
    TRY(store_ready(&tiles->store, decoder, limit, err));
    if (tiles->store.has_heap_references) {
        tiles->heap = calloc(1, sizeof *tiles->heap);
        if (!tiles->heap) {
            return fail_memory(err);
        }
    }
    tiles->bands = tiles_bands(&tiles->store);
    join_dimensions(tiles);
    return plan_slots(tiles, limit, err);
}

static const ElementKernels *kernels_of(const Tiles *tiles) {
    return element_kernels(tiles->decoder->isa);
}

static uint64_t scratch_offset(const Tiles *tiles, const Slot *slot, uint64_t element) {
    const Store *const store = &tiles->store;
    return ((uint64_t)(slot - tiles->slots) * store->tile_elements + element) * store->element_size;
}

static Status fetch_to_scratch(Tiles *tiles, Slot *slot, uint64_t index, Chunk tile, Error *err) {
    Runtime *const runtime = tiles->store.dataset->file->runtime;
    tile.bytes = buffer_room(&tiles->whole, 2 * tile.size);
    if (!tile.bytes) {
        return fail_memory(err);
    }
    TRY(store_fetch(&tiles->store, index, tiles->decoder, &tile, &slot->pointees, err));
    if (tile.is_shuffled) {
        const Strided planes = {tile.bytes, tiles->store.tile_elements};
        tile.bytes += tile.size;
        kernels_of(tiles)->unshuffle(tile.bytes, planes, 1, tile.element_size, planes.stride);
    }
    runtime->counters.spill_bytes += tile.size;
    return file_write_at(tiles->scratch, runtime->spill_folder, (Text){tile.bytes, tile.size},
                         scratch_offset(tiles, slot, 0), err);
}

/* Makes the slot hold element `at` of the tile. */
static Status fill_slot(Tiles *tiles, Slot *slot, uint64_t index, uint64_t at, Error *err) {
    const Store *const store = &tiles->store;
    if (!slot->bytes) {
        if (tiles->memory_used + slot_size(tiles) + TILE_PAD > tiles->memory_size) {
            return fail_data(err, "%s: a column of %s was read that the job did not ask for",
                             store->dataset->file->path, store->dataset->path);
        }
        slot->bytes = tiles->memory + tiles->memory_used;
        tiles->memory_used += slot_size(tiles);
    }
    if (slot->tile != index + 1) {
        const size_t size = store->tile_elements * store->element_size;
        Chunk tile = {slot->bytes, size, store->element_size, false};
        slot->tile = 0;
        TRY(tiles->scratch >= 0
                ? fetch_to_scratch(tiles, slot, index, tile, err)
                : store_fetch(&tiles->store, index, tiles->decoder, &tile, &slot->pointees, err));
        slot->tile = index + 1;
        slot->is_shuffled = tile.is_shuffled;
    }
    slot->first = tiles->scratch >= 0 ? at : 0;
    slot->end = min_u64(slot->first + tiles->slot_elements, store->tile_elements);
    if (tiles->scratch < 0) {
        return OK;
    }
    return file_read_at(tiles->scratch, store->dataset->file->runtime->spill_folder, slot->bytes,
                        (slot->end - at) * store->element_size, scratch_offset(tiles, slot, at),
                        err);
}

/* The elements that a pick takes from one tile without leaving it. */
typedef struct Run {
    uint64_t tile;
    uint64_t at, step; /* within the tile */
    uint64_t count;
    uint64_t beyond; /* elements after these that go on in the next tiles, from `restart` */
    uint64_t restart;
} Run;

static Run locate(const Tiles *tiles, uint64_t element) {
    const uint64_t step = tiles->store.dataset->step;
    const uint32_t along = step > 1 ? 0 : tiles->rank - 1;
    Run run = {0};
    uint64_t inner_elements = 1;
    uint64_t inner_cells = 1;
    uint64_t inner_tiles = 1;
    for (uint32_t d = tiles->rank; d-- > 0;) {
        const uint64_t position = element % tiles->dims[d];
        const uint64_t within = position % tiles->tile[d];
        if (d == along) {
            const uint64_t pace = step / inner_elements;
            run.step = pace * inner_cells;
            run.count =
                divide_up(min_u64(tiles->tile[d] - within, tiles->dims[d] - position), pace);
            run.beyond = step > 1 ? 0 : tiles->dims[d] - position - run.count;
            run.restart -= within;
        }
        run.tile += position / tiles->tile[d] * inner_tiles;
        run.at += within * inner_cells;
        element /= tiles->dims[d];
        inner_elements *= tiles->dims[d];
        inner_cells *= tiles->tile[d];
        inner_tiles *= divide_up(tiles->dims[d], tiles->tile[d]);
    }
    run.restart += run.at;
    return run;
}

/* Spares locate()'s divisions along a line of a grid, where runs are short. */
static Run continue_line(const Tiles *tiles, Run run) {
    const uint64_t count = min_u64(run.beyond, tiles->tile[tiles->rank - 1]);
    return (Run){run.tile + 1, run.restart, 1, count, run.beyond - count, run.restart};
}

Status tiles_read(Tiles *tiles, Pick pick, char *room, Strided *out, Error *err) {
    const Store *const store = &tiles->store;
    const ElementKernels *const kernels = kernels_of(tiles);
    *out = (Strided){room, pick.width};
    Run run = {0};
    for (size_t done = 0; done < pick.count;) {
        run = run.beyond && tiles->scratch < 0
                  ? continue_line(tiles, run)
                  : locate(tiles, pick.first + done * store->dataset->step);
        Slot *const slot = &tiles->slots[run.tile % tiles->slot_count];
        if (slot->tile != run.tile + 1 || run.at < slot->first || run.at >= slot->end) {
            TRY(fill_slot(tiles, slot, run.tile, run.at, err));
        }
        size_t count = min_u64(run.count, pick.count - done);
        if (tiles->scratch >= 0) {
            count = min_u64(count, divide_up(slot->end - run.at, run.step));
        }
        char *const to = room + done * pick.width;
        const Strided from = {slot->bytes + (run.at - slot->first) * store->element_size +
                                  pick.offset,
                              run.step * store->element_size};
        if (slot->is_shuffled) {
            const size_t plane = store->tile_elements;
            kernels->unshuffle(to, (Strided){slot->bytes + pick.offset * plane + run.at, plane},
                               run.step, pick.width, count);
        } else if (count == pick.count && tiles->scratch < 0) {
            *out = from;
        } else {
            kernels->pack(to, from, pick.width, NULL, count);
        }
        done += count;
    }
    return OK;
}

void tiles_free(Tiles *tiles) {
    for (uint64_t i = 0; tiles->slots && tiles->store.has_pointers && i < tiles->slot_count; i++) {
        arena_free(&tiles->slots[i].pointees);
    }
    free(tiles->slots);
    if (tiles->memory_size >= HUGE_PAGE) {
        memory_unmap(tiles->memory, tiles->memory_size);
    } else {
        free(tiles->memory);
    }
    if (tiles->heap) {
        heap_free(tiles->heap);
        free(tiles->heap);
    }
    if (tiles->scratch >= 0) {
        close(tiles->scratch);
    }
    buffer_free(&tiles->whole);
    store_close(&tiles->store);
}
