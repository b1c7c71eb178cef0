#include "job/info.h"

#include "comm/comm.h"
#include "input/hdf5/hdf5_table.h"

#include <inttypes.h>
#include <uniwidth.h>

static int32_t width_of(const char *name) {
    return u8_strwidth((const uint8_t *)text_excerpt(text_of(name)).text, "UTF-8");
}

static void describe_columns(const Schema *schema, Buffer *out) {
    int32_t widest = 0;
    for (uint32_t i = 0; i < schema->count; i++) {
        const int32_t width = width_of(schema->columns[i].field.name);
        widest = width > widest ? width : widest;
    }
    for (uint32_t i = 0; i < schema->count; i++) {
        const Column *const column = &schema->columns[i];
        buffer_printf(
            out, "  %4u  %s%*s  %s\n", i + 1, text_excerpt(text_of(column->field.name)).text,
            widest - width_of(column->field.name), "",
            column->has_values ? type_name(column->field.type) : "no values in the sample");
    }
}

static Status describe_file(Inputs *inputs, size_t index, Buffer *out, Error *err) {
    const InputFile *const file = inputs_file(inputs, index);
    Table *table = NULL;
    Stamp stamp;
    TRY(inputs_open_if_text(inputs, index, &table, &stamp, err));
    if (!table) {
        return hdf5_describe(inputs->runtime, file, &inputs->options, out, err);
    }
    buffer_append_escaped(out, text_of(file->path));
    if (file->is_pipe) {
        buffer_printf(out, ": text, from a pipe\n");
    } else {
        buffer_printf(out, ": text, %" PRIu64 " bytes\n", file->size);
    }
    table->functions->describe(table, out);
    describe_columns(&table->schema, out);
    table->functions->close(table);
    return OK;
}

static Status describe_files(Inputs *inputs, Buffer *out, Error *err) {
    for (size_t i = 0; i < inputs->listing.count; i++) {
        buffer_printf(out, "%s", i ? "\n" : "");
        TRY(describe_file(inputs, i, out, err));
    }
    return buffer_check(out, err);
}

Status info_describe(Inputs *inputs, const InputOptions *options, Buffer *out, Error *err) {
    inputs->options = *options;
    inputs->options.only_describes = true;
    inputs->later_options = inputs->options;
    return comm_agree(inputs->runtime,
                      inputs->runtime->rank ? OK : describe_files(inputs, out, err), err);
}
