#include "input/hdf5/filters.h"

#include "kernel/elements.h"

#include <blosc.h>
#include <libdeflate.h>
#include <lz4.h>
#include <lzf.h>
#include <stdio.h>
#include <zstd.h>

/* The HDF Group's registered numbers. */
enum { FILTER_LZF = 32000, FILTER_BLOSC = 32001, FILTER_LZ4 = 32004, FILTER_ZSTD = 32015 };

enum { FAILED = 0 };

/* Each gives the size of what it wrote, or FAILED. */
typedef size_t Expand(Decoder *decoder, Text from, char *to, size_t room);

static size_t expand_deflate(Decoder *decoder, Text from, char *to, size_t room) {
    if (!decoder->deflate) {
        decoder->deflate = libdeflate_alloc_decompressor();
    }
    size_t size = 0;
    return decoder->deflate && libdeflate_zlib_decompress(decoder->deflate, from.data, from.size,
                                                          to, room, &size) == LIBDEFLATE_SUCCESS
               ? size
               : FAILED;
}

static size_t expand_lzf(Decoder *decoder, Text from, char *to, size_t room) {
    (void)decoder;
    return from.size ? lzf_decompress(from.data, (unsigned)from.size, to, (unsigned)room) : FAILED;
}

static size_t blosc_size(Text from) {
    size_t size = 0;
    return blosc_cbuffer_validate(from.data, from.size, &size) < 0 ? FAILED : size;
}

static size_t expand_blosc(Decoder *decoder, Text from, char *to, size_t room) {
    (void)decoder;
    const int size = blosc_size(from) ? blosc_decompress_ctx(from.data, to, room, 1) : 0;
    return size > 0 ? (size_t)size : FAILED;
}

static size_t expand_zstd(Decoder *decoder, Text from, char *to, size_t room) {
    if (!decoder->zstd) {
        decoder->zstd = ZSTD_createDCtx();
    }
    const size_t size =
        decoder->zstd ? ZSTD_decompressDCtx(decoder->zstd, to, room, from.data, from.size) : FAILED;
    return ZSTD_isError(size) ? FAILED : size;
}

/* Takes a big-endian number off the front; 0 if the text is too short. */
static uint64_t take_number(Text *from, size_t width) {
    uint64_t number = 0;
    for (size_t i = 0; width <= from->size && i < width; i++) {
        number = number << 8 | (uint8_t)from->data[i];
    }
    *from = width <= from->size ? (Text){from->data + width, from->size - width} : (Text){0};
    return number;
}

/* The whole size, the block size, then each block after its stored size. One that did not shrink is
 * stored as it is. */
static size_t expand_lz4(Decoder *decoder, Text from, char *to, size_t room) {
    (void)decoder;
    const uint64_t size = take_number(&from, 8);
    const uint64_t block_size = take_number(&from, 4);
    if (size > room || !block_size) {
        return FAILED;
    }
    for (size_t done = 0; done < size; done += block_size) {
        const size_t part = min_u64(block_size, size - done);
        const size_t stored = take_number(&from, 4);
        if (!stored || stored > from.size) {
            return FAILED;
        }
        if (stored == part) {
            memcpy(to + done, from.data, part);
        } else if (LZ4_decompress_safe(from.data, to + done, (int)stored, (int)part) != (int)part) {
            return FAILED;
        }
        from = (Text){from.data + stored, from.size - stored};
    }
    return size;
}

/* Serves a codec to the library, for virtual datasets and for pipelines that it must undo. */
static size_t expand_for_library(Expand *expand, size_t room, unsigned flags, size_t size,
                                 size_t *capacity, void **bytes) {
    char *const to = flags & H5Z_FLAG_REVERSE && room && room <= INT32_MAX
                         ? H5allocate_memory(room, false)
                         : NULL;
    Decoder decoder = {0};
    const size_t expanded = to ? expand(&decoder, (Text){*bytes, size}, to, room) : FAILED;
    decoder_free(&decoder);
    H5free_memory(expanded == FAILED ? to : *bytes);
    if (expanded != FAILED) {
        *bytes = to;
        *capacity = room;
    }
    return expanded;
}

#define LIBRARY_FILTER(codec, room)                                                        \
    static size_t serve_##codec(unsigned flags, size_t count, const unsigned parameters[], \
                                size_t size, size_t *capacity, void **bytes) {             \
        const size_t chunk_size = count > 2 ? parameters[2] : 0;                           \
        Text from = {*bytes, size};                                                        \
        (void)chunk_size;                                                                  \
        (void)from;                                                                        \
        return expand_for_library(expand_##codec, room, flags, size, capacity, bytes);     \
    }

/* LZF states the chunk's size only in its parameters; earlier filters may have added to that. */
LIBRARY_FILTER(lzf, 2 * chunk_size + 1024)
LIBRARY_FILTER(blosc, blosc_size(from))
LIBRARY_FILTER(lz4, take_number(&from, 8))
LIBRARY_FILTER(zstd, ZSTD_getFrameContentSize(from.data, from.size))

typedef struct Codec {
    H5Z_filter_t id;
    const char *name;
    Expand *expand;
    H5Z_func_t serve;
} Codec;

static const Codec CODECS[] = {
    {H5Z_FILTER_DEFLATE, "gzip", expand_deflate, NULL}, {H5Z_FILTER_SHUFFLE, "shuffle", NULL, NULL},
    {H5Z_FILTER_FLETCHER32, "Fletcher-32", NULL, NULL}, {FILTER_LZF, "LZF", expand_lzf, serve_lzf},
    {FILTER_BLOSC, "Blosc", expand_blosc, serve_blosc}, {FILTER_LZ4, "LZ4", expand_lz4, serve_lz4},
    {FILTER_ZSTD, "zstd", expand_zstd, serve_zstd},
};

static const Codec *find_codec(H5Z_filter_t id) {
    for (size_t i = 0; i < COUNT_OF(CODECS); i++) {
        if (CODECS[i].id == id) {
            return &CODECS[i];
        }
    }
    return NULL;
}

Status pipeline_read(const Node *dataset, hid_t creation, Pipeline *pipeline, Error *err) {
    const int count = H5Pget_nfilters(creation);
    if (count < 0 || count > H5Z_MAX_NFILTERS) {
        return fail_hdf5(err, dataset->file->path, "read the filters of %s", dataset->path);
    }
    Filter *const filters = arena_array(&dataset->file->arena, (size_t)count, sizeof *filters);
    if (!filters) {
        return fail_memory(err);
    }
    *pipeline = (Pipeline){filters, (uint32_t)count, true};
    for (uint32_t i = 0; i < pipeline->count; i++) {
        Filter *const filter = &filters[i];
        size_t room = FILTER_PARAMETERS;
        filter->id = H5Pget_filter2(creation, i, NULL, &room, filter->parameters,
                                    sizeof filter->name - 1, filter->name, NULL);
        if (filter->id < 0) {
            return fail_hdf5(err, dataset->file->path, "read the filters of %s", dataset->path);
        }
        filter->name[strcspn(filter->name, ";")] = '\0'; /* an address may follow */
        const Codec *const codec = find_codec(filter->id);
        pipeline->is_built_in = pipeline->is_built_in && codec;
        if (codec || !*filter->name) {
            snprintf(filter->name, sizeof filter->name, "%s", codec ? codec->name : "unnamed");
        }
    }
    return OK;
}

Status pipeline_register(const Node *dataset, const Pipeline *pipeline, Error *err) {
    for (uint32_t i = 0; i < pipeline->count; i++) {
        const Filter *const filter = &pipeline->filters[i];
        const Codec *const codec = find_codec(filter->id);
        if (H5Zfilter_avail(filter->id) > 0) {
            continue;
        }
        if (!codec || !codec->serve) {
            return fail_data(err,
                             "%s: %s needs the HDF5 filter %d (%s); install its plug-in and name "
                             "that folder in HDF5_PLUGIN_PATH",
                             dataset->file->path, dataset->path, filter->id, filter->name);
        }
        const H5Z_class2_t class = {.version = H5Z_CLASS_T_VERS,
                                    .id = codec->id,
                                    .decoder_present = 1,
                                    .name = codec->name,
                                    .filter = codec->serve};
        if (H5Zregister(&class) < 0) {
            return fail_hdf5(err, dataset->file->path, "set up the %s filter", codec->name);
        }
    }
    return OK;
}

static bool strip_checksum(Isa isa, Text *bytes) {
    if (bytes->size < 4) {
        return false;
    }
    bytes->size -= 4;
    const uint8_t *const stored = (const uint8_t *)bytes->data + bytes->size;
    const uint32_t sums = element_kernels(isa)->fletcher32(bytes->data, bytes->size);
    /* Before 1.6.3, the library swapped the bytes of each sum. */
    for (size_t low = 0; low < 2; low++) {
        const uint32_t first = stored[low] | (uint32_t)stored[1 - low] << 8;
        const uint32_t second = stored[2 + low] | (uint32_t)stored[3 - low] << 8;
        if ((second % 65535 << 16 | first % 65535) == sums) {
            return true;
        }
    }
    return false;
}

static size_t unshuffle_all(Isa isa, size_t width, Text from, char *to, size_t room) {
    if (from.size > room) {
        return FAILED;
    }
    const size_t count = width ? from.size / width : 0;
    element_kernels(isa)->unshuffle(to, (Strided){from.data, count}, 1, width, count);
    memcpy(to + count * width, from.data + count * width, from.size - count * width);
    return from.size;
}

Status pipeline_undo(const Pipeline *pipeline, uint32_t skipped, Decoder *decoder, Chunk *chunk,
                     Error *err) {
    const Filter *const filters = pipeline->filters;
    chunk->is_shuffled = pipeline->count && !(skipped & 1) && filters->id == H5Z_FILTER_SHUFFLE &&
                         filters->parameters[0] == chunk->element_size;
    uint64_t pending = ~(skipped | chunk->is_shuffled) & ((UINT64_C(1) << pipeline->count) - 1);
    Text bytes = buffer_text(&decoder->stored);
    while (pending) {
        const int32_t last = 63 - __builtin_clzll(pending);
        const Filter *const filter = &filters[last];
        pending ^= UINT64_C(1) << last;
        if (filter->id == H5Z_FILTER_FLETCHER32) {
            if (!strip_checksum(decoder->isa, &bytes)) {
                return fail_data(err, "it is damaged: its Fletcher-32 checksum does not match");
            }
            continue;
        }
        Buffer *const other =
            bytes.data == decoder->stored.data ? &decoder->spare : &decoder->stored;
        other->size = 0;
        const size_t room = pending ? chunk->size + chunk->size / 4 + 1024 : chunk->size;
        char *const to = pending ? buffer_room(other, room) : chunk->bytes;
        if (!to) {
            return fail_memory(err);
        }
        Expand *const expand = find_codec(filter->id)->expand;
        bytes.size = expand ? expand(decoder, bytes, to, room)
                            : unshuffle_all(decoder->isa, filter->parameters[0], bytes, to, room);
        bytes.data = to;
        if (bytes.size == FAILED) {
            return fail_data(err, "it is damaged: its %s data does not decode", filter->name);
        }
    }
    if (bytes.size != chunk->size) {
        return fail_data(err, "it is damaged: it has %zu bytes, not %zu", bytes.size, chunk->size);
    }
    if (bytes.data != chunk->bytes) {
        memcpy(chunk->bytes, bytes.data, bytes.size);
    }
    return OK;
}

void decoder_free(Decoder *decoder) {
    buffer_free(&decoder->stored);
    buffer_free(&decoder->spare);
    libdeflate_free_decompressor(decoder->deflate);
    ZSTD_freeDCtx(decoder->zstd);
}
