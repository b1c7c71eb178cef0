/* Cuts the files, laid end to end, into a slice of about equal bytes for each rank. */
#include "input/inputs.h"

/* A file under this fraction of a slice goes whole to one rank, which spares opening it twice. */
enum { WHOLE_FILE_FRACTION = 16 };

uint64_t slice_start(uint64_t total, int32_t rank, int32_t ranks) {
    return (uint64_t)((UInt128)total * (UInt128)rank / (UInt128)ranks);
}

/* Where a cut at byte `at` of all files falls within the file that starts at `offset`. */
static uint64_t cut_within(uint64_t at, uint64_t offset, uint64_t size, uint64_t slice_bytes) {
    const uint64_t cut = at < offset ? 0 : min_u64(at - offset, size);
    if (size >= slice_bytes / WHOLE_FILE_FRACTION) {
        return cut;
    }
    return cut > size / 2 ? size : 0;
}

Status inputs_cut(Inputs *inputs, Error *err) {
    const Runtime *const runtime = inputs->runtime;
    const Listing *const listing = &inputs->listing;
    uint64_t total = 0;
    for (size_t file = inputs->first_file; file < listing->count; file++) {
        total += inputs_file(inputs, file)->size;
    }
    const uint64_t begin = slice_start(total, runtime->rank, runtime->ranks);
    const uint64_t end = slice_start(total, runtime->rank + 1, runtime->ranks);
    const uint64_t slice_bytes = total / (uint64_t)runtime->ranks;
    inputs->total = listing->has_pipe ? 0 : total;
    inputs->parts = arena_array(&inputs->arena, listing->count, sizeof(Part));
    if (!inputs->parts) {
        return fail_memory(err);
    }
    uint64_t offset = 0;
    for (size_t file = inputs->first_file; file < listing->count; file++) {
        const InputFile *const input = inputs_file(inputs, file);
        Piece piece = {.begin = cut_within(begin, offset, input->size, slice_bytes),
                       .end = cut_within(end, offset, input->size, slice_bytes)};
        bool is_mine = piece.begin < piece.end;
        /* Only rank 0 has the pipes, and slices must stay in input order. */
        if (listing->has_pipe) {
            piece = (Piece){.end = input->size};
            is_mine = runtime->rank == 0 && (input->size || input->is_pipe);
        }
        if (is_mine) {
            inputs->parts[inputs->part_count++] = (Part){.file = file, .piece = piece};
        }
        offset += input->size;
    }
    return OK;
}
