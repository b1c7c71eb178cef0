#include "input/hdf5/virtual.h"

#include "input/hdf5/sources.h"
#include "input/hdf5/tiles.h"

#include <stdlib.h>

/* Elements that follow one another in C order. */
typedef struct Segment {
    uint64_t first, count;
    size_t mapping;
} Segment;

struct Virtual {
    const Node *dataset;
    Decoder *decoder;
    uint64_t limit;
    hid_t creation;
    char *fill;        /* for elements with no source */
    Segment *segments; /* by rising position */
    size_t count;

    const Segment *current; /* the one whose source is open, or NULL */
    Hdf5File file;
    bool is_direct; /* if so, there are `tiles`, and the segment starts at `source_first` in them */
    Tiles tiles;
    uint64_t source_first;
};

/* Whether a selection, which this releases, is one segment of the dataset. */
static bool to_segment(hid_t space, const Node *dataset, Segment *segment) {
    hsize_t start[H5S_MAX_RANK];
    hsize_t end[H5S_MAX_RANK];
    const bool is_all = H5Sget_select_type(space) == H5S_SEL_ALL;
    const hssize_t count = is_all ? (hssize_t)dataset->elements : H5Sget_select_npoints(space);
    bool is_inside =
        count > 0 && (is_all || (H5Sget_simple_extent_ndims(space) == (int)dataset->rank &&
                                 H5Sget_select_bounds(space, start, end) >= 0));
    hdf5_release(space);
    uint64_t last = 0;
    segment->first = 0;
    segment->count = (uint64_t)count;
    for (uint32_t d = 0; is_inside && !is_all && d < dataset->rank; d++) {
        segment->first = segment->first * dataset->dims[d] + start[d];
        last = last * dataset->dims[d] + end[d];
        is_inside = end[d] < dataset->dims[d];
    }
    return is_inside && (is_all || last - segment->first + 1 == segment->count);
}

static void close_source(Virtual *self) {
    if (self->is_direct) {
        tiles_free(&self->tiles);
    }
    if (self->current) {
        hdf5_file_close(&self->file);
    }
    self->is_direct = false;
    self->current = NULL;
}

static Status open_source(Virtual *self, const Segment *segment, Error *err) {
    close_source(self);
    self->current = segment;
    Node *source = NULL;
    Segment run;
    Store store;
    TRY(sources_open(self->dataset, self->creation, segment->mapping, &self->file, &source, err));
    if (!source || H5Tequal(source->type, self->dataset->type) <= 0 ||
        !to_segment(H5Pget_virtual_srcspace(self->creation, segment->mapping), source, &run) ||
        run.count != segment->count) {
        return OK;
    }
    TRY(store_inspect(&store, source, err));
    self->is_direct = store.layout != H5D_VIRTUAL;
    self->source_first = run.first;
    return self->is_direct ? tiles_open(&self->tiles, source, self->decoder, self->limit, err) : OK;
}

static int compare_segments(const void *a, const void *b) {
    const uint64_t first = ((const Segment *)a)->first;
    const uint64_t second = ((const Segment *)b)->first;
    return (first > second) - (first < second);
}

/* Leaves `is_direct` set if the mappings suit, judging the sources by the first. */
static Status plan(Virtual *self, Error *err) {
    const Node *const dataset = self->dataset;
    Hdf5File *const file = dataset->file;
    H5D_fill_value_t fill = H5D_FILL_VALUE_ERROR;
    self->creation = H5Dget_create_plist(dataset->id);
    if (self->creation < 0 || H5Pget_virtual_count(self->creation, &self->count) < 0 ||
        H5Pfill_value_defined(self->creation, &fill) < 0) {
        return fail_hdf5(err, file->path, "list the sources of %s", dataset->path);
    }
    self->segments = arena_array(&file->arena, self->count, sizeof *self->segments);
    self->fill = arena_array(&file->arena, 1, H5Tget_size(dataset->type));
    if (!self->segments || !self->fill) {
        return fail_memory(err);
    }
    if (fill == H5D_FILL_VALUE_USER_DEFINED &&
        H5Pget_fill_value(self->creation, dataset->type, self->fill) < 0) {
        return fail_hdf5(err, file->path, "read the fill value of %s", dataset->path);
    }
    for (size_t i = 0; i < self->count; i++) {
        self->segments[i].mapping = i;
        if (!to_segment(H5Pget_virtual_vspace(self->creation, i), dataset, &self->segments[i])) {
            return OK;
        }
    }
    qsort(self->segments, self->count, sizeof *self->segments, compare_segments);
    for (size_t i = 1; i < self->count; i++) {
        if (self->segments[i].first < self->segments[i - 1].first + self->segments[i - 1].count) {
            return OK;
        }
    }
    return self->count ? sources_blame(dataset, open_source(self, self->segments, err), err) : OK;
}

Status virtual_open(const Node *dataset, Decoder *decoder, uint64_t limit, Virtual **result,
                    Error *err) {
    Virtual *const self = arena_array(&dataset->file->arena, 1, sizeof *self);
    if (!self) {
        return fail_memory(err);
    }
    *self = (Virtual){.dataset = dataset, .decoder = decoder, .limit = limit};
    const Status status = plan(self, err);
    *result = status == OK && self->is_direct ? self : NULL;
    if (!*result) {
        virtual_close(self);
    }
    return status;
}

/* The first segment that ends after the element, or NULL. */
static const Segment *find_segment(const Virtual *self, uint64_t element) {
    size_t low = 0;
    for (size_t high = self->count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (self->segments[middle].first + self->segments[middle].count <= element) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low < self->count ? &self->segments[low] : NULL;
}

static Status read_source(Virtual *self, const Segment *segment, Pick pick, char *to, Error *err) {
    TRY(segment == self->current ? OK : open_source(self, segment, err));
    Strided read = {to, pick.width};
    pick.first += self->source_first - segment->first;
    TRY(self->is_direct ? tiles_read(&self->tiles, pick, to, &read, err) : OK);
    if (read.bytes != to) {
        memcpy(to, read.bytes, pick.count * pick.width);
    }
    return OK;
}

Status virtual_read(Virtual *self, uint64_t first, uint64_t count, char *to, bool *is_read,
                    Error *err) {
    const size_t width = H5Tget_size(self->dataset->type);
    const uint64_t end = first + count;
    *is_read = true;
    for (uint64_t at = first, part = 0; at < end && *is_read; at += part, to += part * width) {
        const Segment *const segment = find_segment(self, at);
        if (!segment || segment->first > at) {
            part = min_u64(end, segment ? segment->first : end) - at;
            element_kernels(self->decoder->isa)
                ->pack(to, (Strided){self->fill, 0}, width, NULL, part);
            continue;
        }
        part = min_u64(end, segment->first + segment->count) - at;
        const Status status = read_source(self, segment, (Pick){at, part, 0, width}, to, err);
        if (status != OK) {
            close_source(self);
            return sources_blame(self->dataset, status, err);
        }
        *is_read = self->is_direct;
    }
    return OK;
}

void virtual_close(Virtual *self) {
    if (self) {
        close_source(self);
        hdf5_release(self->creation);
    }
}
