#include "output/hdf5/chunk.h"

#include "kernel/packing.h"

#include <libdeflate.h>

enum { TRIAL_BYTES = 4096 };

/* The compressor gives 0 when its result does not fit. */
static bool is_noise(ChunkPacker *packer, const char *plane) {
    char shrunk[TRIAL_BYTES - TRIAL_BYTES / 16];
    return !libdeflate_deflate_compress(packer->compressor, plane, TRIAL_BYTES, shrunk,
                                        sizeof shrunk);
}

/* As deflate blocks that are neither compressed nor the last. */
static void append_stored(Buffer *out, Text bytes) {
    for (size_t done = 0; done < bytes.size; done += UINT16_MAX) {
        const uint16_t size = (uint16_t)min_u64(bytes.size - done, UINT16_MAX);
        const uint16_t sizes[] = {size, (uint16_t)~size};
        buffer_append(out, &(uint8_t){0}, 1);
        buffer_append(out, sizes, sizeof sizes);
        buffer_append(out, bytes.data + done, size);
    }
}

/* The low bytes of numbers are often noise. Coding them saves nothing, and would take much of the
 * time of both writing and reading. */
Status chunk_pack(ChunkPacker *packer, Isa isa, const char *elements, size_t count, size_t width,
                  Buffer *out, Error *err) {
    static const uint8_t ZLIB_HEADER[] = {0x78, 0x01};
    const size_t size = count * width;
    char *const planes = buffer_room(&packer->planes, size);
    if (!planes ||
        (!packer->compressor && !(packer->compressor = libdeflate_alloc_compressor(GZIP_LEVEL)))) {
        return fail_memory(err);
    }
    packing_kernels(isa)->shuffle(elements, count, width, planes);
    size_t noise = 0;
    while (count >= 4 * (size_t)TRIAL_BYTES && noise + count < size &&
           is_noise(packer, planes + noise)) {
        noise += count;
    }
    buffer_append(out, ZLIB_HEADER, sizeof ZLIB_HEADER);
    append_stored(out, (Text){planes, noise});
    const size_t bound = libdeflate_deflate_compress_bound(packer->compressor, size - noise);
    char *const room = buffer_room(out, bound);
    if (room) {
        out->size += libdeflate_deflate_compress(packer->compressor, planes + noise, size - noise,
                                                 room, bound);
    }
    const uint32_t checksum = __builtin_bswap32(libdeflate_adler32(1, planes, size));
    buffer_append(out, &checksum, sizeof checksum);
    return buffer_check(out, err);
}

void chunk_packer_free(ChunkPacker *packer) {
    libdeflate_free_compressor(packer->compressor);
    buffer_free(&packer->planes);
}
