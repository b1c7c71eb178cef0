#include "output/output.h"

#include "comm/comm.h"
#include "output/writer.h"

#include <stdlib.h>
#include <strings.h>

struct Output {
    Runtime *runtime;
    OutputOptions options;            /* with the format settled */
    const WriterFunctions *functions; /* NULL for FORMAT_RAW */
    OutputSchema schema;
    Writer *writer;
    uint64_t rows;
    Target target;
    Sink sink;
};

static const WriterFunctions *const WRITERS[] = {[FORMAT_TSV] = &DELIMITED_WRITER,
                                                 [FORMAT_CSV] = &DELIMITED_WRITER,
                                                 [FORMAT_JSONL] = &JSONL_WRITER,
                                                 [FORMAT_TABLE] = &ALIGNED_WRITER,
                                                 [FORMAT_HDF5] = &HDF5_WRITER,
                                                 [FORMAT_MEMORY] = &MEMORY_WRITER,
                                                 [FORMAT_RAW] = NULL};

static OutputFormat format_of_path(const char *path) {
    static const struct {
        const char *extension;
        OutputFormat format;
    } KNOWN[] = {{".csv", FORMAT_CSV},
                 {".jsonl", FORMAT_JSONL},
                 {".h5", FORMAT_HDF5},
                 {".hdf5", FORMAT_HDF5}};
    const char *const extension = path ? strrchr(path, '.') : NULL;
    for (size_t i = 0; extension && i < COUNT_OF(KNOWN); i++) {
        if (strcasecmp(extension, KNOWN[i].extension) == 0) {
            return KNOWN[i].format;
        }
    }
    return FORMAT_TSV;
}

static void note_misleading_name(Runtime *runtime, const char *path) {
    static const char *const UNWRITTEN[] = {".gz",   ".zst", ".bz2",     ".xz",    ".zip", ".json",
                                            ".xlsx", ".hdf", ".parquet", ".arrow", ".nc",  ".npy"};
    const char *const extension = path ? strrchr(path, '.') : NULL;
    for (size_t i = 0; extension && i < COUNT_OF(UNWRITTEN); i++) {
        if (strcasecmp(extension, UNWRITTEN[i]) == 0) {
            runtime_notice(runtime, "%s holds plain TSV, whatever its name; -f chooses the format",
                           path);
        }
    }
}

static Status check_options(const OutputOptions *options, Error *err) {
    const OutputFormat format = options->format;
    if (options->compress && format != FORMAT_HDF5) {
        return fail_usage(err, "--compress is for HDF5 output, as in -o out.h5");
    }
    if ((options->force_header || options->omit_header) &&
        (format == FORMAT_JSONL || format == FORMAT_HDF5 || format == FORMAT_MEMORY)) {
        return fail_usage(err, "--%sout-header is for tsv, csv and table output",
                          options->omit_header ? "no-" : "");
    }
    /* Nothing in a folder says its format, and it is read back as TSV. */
    if (path_is_folder(options->path) && format != FORMAT_TSV) {
        return fail_usage(err, "%s names a folder, whose parts are always tsv; name a file instead",
                          options->path);
    }
    return OK;
}

Status output_open(Runtime *runtime, const OutputOptions *options, Output **output, Error *err) {
    *output = NULL;
    OutputOptions settled = *options;
    if (settled.format == FORMAT_AUTO) {
        settled.format = format_of_path(settled.path);
        note_misleading_name(runtime, settled.path);
    }
    Output *const made = calloc(1, sizeof *made);
    Status status =
        comm_agree(runtime, made ? check_options(&settled, err) : fail_memory(err), err);
    if (status != OK) {
        free(made);
        return status;
    }
    made->runtime = runtime;
    made->options = settled;
    made->functions = WRITERS[settled.format];
    made->sink = sink_for(runtime, &made->target);
    status = target_open(runtime, &settled, &made->target, err);
    if (status != OK) {
        output_close(made);
        return status;
    }
    *output = made;
    return OK;
}

bool output_is_typed(const Output *output) {
    const OutputFormat format = output->options.format;
    return format == FORMAT_JSONL || format == FORMAT_HDF5 || format == FORMAT_MEMORY;
}

static void drop_result(Output *output) {
    Writer *const writer = output->writer;
    if (writer) {
        if (output->functions->release) {
            output->functions->release(writer);
        }
        slice_free(&writer->slice);
        arena_free(&writer->arena);
        free(writer);
    }
    output->writer = NULL;
    output->rows = 0;
    sink_clear(&output->sink);
}

Status output_begin(Output *output, const OutputSchema *schema, Error *err) {
    drop_result(output);
    if (!output->functions) {
        return OK;
    }
    output->writer = calloc(1, output->functions->size);
    if (!output->writer) {
        return fail_memory(err);
    }
    output->schema = *schema;
    const OutputOptions *const options = &output->options;
    const bool wants_header = options->force_header || (schema->has_names && !options->omit_header);
    *output->writer = (Writer){.runtime = output->runtime,
                               .sink = &output->sink,
                               .schema = &output->schema,
                               .options = options,
                               .has_header = wants_header && schema->count};
    output->sink.may_stream = schema->may_stream;
    TRY(slice_init(&output->writer->slice, output->runtime->isa, schema->count, err));
    return output->functions->begin(output->writer, err);
}

Status output_add(Output *output, Batch batch, Error *err) {
    Slice *const slice = &output->writer->slice;
    for (uint32_t first = 0; slice->count && first < batch.rows && !output->sink.is_abandoned;
         first += slice->rows) {
        slice_of_batch(slice, batch, first);
        TRY(output->functions->add(output->writer, err));
        output->rows += slice->rows;
    }
    return OK;
}

Status output_add_bytes(Output *output, Text bytes, Error *err) {
    buffer_append(&output->sink.pending, bytes.data, bytes.size);
    return sink_drain(&output->sink, err);
}

bool output_is_abandoned(const Output *output) {
    return output->sink.is_abandoned;
}

bool output_wants_rehearsal(const Output *output) {
    return output->functions && output->functions->end_rehearsal;
}

Status output_end_rehearsal(Output *output, Status so_far, Error *err) {
    TRY(comm_agree(output->runtime, so_far, err));
    output->rows = 0;
    return output->functions->end_rehearsal(output->writer, err);
}

Status output_commit(Output *output, Status so_far, Error *err) {
    if (output->functions && output->functions->commit) {
        TRY(comm_agree(output->runtime, so_far, err));
        TRY(output->functions->commit(output->writer, err));
    } else {
        TRY(sink_commit(&output->sink, so_far, err));
    }
    output->runtime->counters.rows_written += output->rows;
    return OK;
}

Status output_publish(Output *output, Error *err) {
    return target_publish(output->runtime, &output->target, err);
}

bool output_overlaps(const Output *a, const Output *b) {
    return a && b && target_overlaps(&a->target, &b->target);
}

void output_close(Output *output) {
    if (output) {
        drop_result(output);
        target_withdraw(&output->target);
        target_close(&output->target);
        free(output);
    }
}

const mpimr_table *output_take_table(Output *output) {
    const mpimr_table *const table = output->writer->table;
    output->writer->table = NULL;
    return table;
}
