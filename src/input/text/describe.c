#include "input/text/describe.h"

#include <inttypes.h>

static void append_option(Buffer *out, const char *option, Text value) {
    buffer_printf(out, " %s ", option);
    buffer_append_shell_word(out, value);
}

static void describe_separator(char separator, Buffer *out) {
    static const struct {
        char separator;
        const char *name;
    } NAMES[] = {{',', "commas"}, {'\t', "tabs"},          {';', "semicolons"},
                 {'|', "bars"},   {' ', "runs of blanks"}, {'\x01', "Hive's \\x01"}};
    for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
        if (NAMES[i].separator == separator) {
            buffer_printf(out, "separated by %s", NAMES[i].name);
            return;
        }
    }
    buffer_printf(out, "%s", separator ? "separated by " : "one column");
    buffer_append_escaped(out, (Text){&separator, separator != 0});
}

static void describe_options(const Findings *found, StreamFacts facts, uint64_t lines_above,
                             Buffer *out) {
    const Dialect *const dialect = &found->layout.dialect;
    buffer_printf(out, "options:%s", dialect->words ? " --words" : "");
    if (dialect->separator == '\x01') {
        buffer_printf(out, " -d $'\\x01'");
    } else if (dialect->separator == '\t' || dialect->separator == ' ') {
        buffer_printf(out, " -d %s", dialect->separator == ' ' ? "space" : "tab");
    } else if (dialect->separator) {
        append_option(out, "-d", (Text){&dialect->separator, 1});
    }
    if (lines_above) {
        buffer_printf(out, " --skip %" PRIu64, lines_above);
    }
    if (!dialect->words && !found->doubt) {
        buffer_printf(out, " --%s", found->has_header ? "header" : "no-header");
    }
    if (!dialect->words && dialect->quote != '"') {
        append_option(out, "--quote",
                      dialect->quote ? (Text){&dialect->quote, 1} : text_of("none"));
    }
    if (dialect->comment) {
        append_option(out, "--comment", (Text){&dialect->comment, 1});
    }
    if (found->decimal) {
        append_option(out, "--decimal", (Text){&found->decimal, 1});
    }
    if (facts.encoding) {
        append_option(out, "--encoding", text_of(facts.encoding));
    }
    buffer_printf(out, "\n");
}

void describe_layout(const Findings *found, StreamFacts facts, uint64_t lines_above, Buffer *out) {
    const Dialect *const dialect = &found->layout.dialect;
    buffer_printf(out, "layout: ");
    if (facts.compression) {
        buffer_printf(out, "%s, ", facts.compression);
    }
    buffer_append_escaped(out, text_of(facts.encoding ? facts.encoding : "UTF-8"));
    buffer_printf(out, " text, ");
    if (found->schema.count == 0) {
        buffer_printf(out, "no rows\n");
        return;
    }
    if (dialect->words) {
        buffer_printf(out, "a row for each word");
    } else {
        describe_separator(dialect->separator, out);
        if (found->has_header) {
            buffer_printf(out, ", header on line %" PRIu64, lines_above + 1);
        } else if (found->doubt == DOUBT_HEADER) {
            buffer_printf(
                out, ", perhaps a header (use one of its names, or say --header or --no-header)");
        } else if (found->doubt == DOUBT_TITLE) {
            buffer_printf(out, ", perhaps a title (say --skip or --no-header)");
        } else {
            buffer_printf(out, ", no header");
        }
    }
    buffer_printf(out, "%s%s\n", dialect->escape ? ", quotes escaped by backslashes" : "",
                  found->decimal == ',' ? ", decimal commas" : "");
    describe_options(found, facts, lines_above, out);
}
