#include "job/options.h"

#include "job/option_values.h"
#include "op/ranker.h"

typedef struct OptionRow {
    mpimr_option shown;
    ValueReader *read;
    size_t field;
    bool needs_text;
} OptionRow;

#define QUERIES "topn groupby sort convert mapreduce"
#define READERS QUERIES " info"
#define WRITERS QUERIES " gen"
#define QUESTION "The question"
#define JOIN "Joins"
#define INPUT "Input (found from the file unless given)"
#define OUTPUT "Output"
#define RUNNING "Running"
#define AT(member) offsetof(Options, member)

/* clang-format off */
static const OptionRow OPTIONS[] = {
    {{"limit", 'k', "N", "topn groupby", QUESTION,
      "rows to keep; for topn 10 unless given, and per group with -g"}, read_count, AT(limit), false},
    {{"by", 'b', "KEYS", "topn groupby sort", QUESTION,
      "COL[:asc|:desc],...; largest first, but smallest first in sort"}, read_order, AT(order), false},
    {{"group", 'g', "COLS", "topn groupby", QUESTION,
      "the columns to group by"}, read_names, AT(groups), false},
    {{"agg", 'a', "AGGS", "groupby", QUESTION,
      "EXPR [as NAME],... using count sum avg min max count_distinct median quantile var stddev corr"},
     read_aggregates, AT(aggregates), false},
    {{"ties", 0, NULL, "topn", QUESTION,
      "also keep the rows that tie with the last one"}, read_flag, AT(ties), false},
    {{"distinct", 0, NULL, "topn", QUESTION,
      "keep only the first row of each --by value"}, read_flag, AT(distinct), false},
    {{"select", 's', "COLS", QUERIES, QUESTION,
      "the columns to write, in this order"}, read_names, AT(select), false},
    {{"where", 'w', "EXPR", QUERIES, QUESTION,
      "keep the rows for which EXPR is true"}, read_condition, AT(where), false},
    {{"having", 0, "EXPR", "groupby", QUESTION,
      "keep the groups for which EXPR is true"}, read_condition, AT(having), false},
    {{"let", 0, "'NAME = EXPR'", QUERIES, QUESTION,
      "add a computed column"}, read_let, AT(lets), false},
    {{"rows", 0, "N", "gen", QUESTION, "how many rows (100K)"}, read_count, AT(gen.rows), false},
    {{"seed", 0, "S", "gen", QUESTION,
      "the same seed gives the same rows (0)"}, read_count, AT(gen.seed), false},
    {{"keys", 0, "N", "gen", QUESTION,
      "departments (100), largest number (100K), or the K of groups (100)"},
     read_positive_count, AT(gen.keys), false},
    {{"skew", 0, "Z", "gen", QUESTION,
      "Zipf exponent of the keys (0, uniform)"}, read_skew, AT(gen.skew), false},

    {{"join", 0, "INPUT", QUERIES, JOIN,
      "pair each row with its matches in INPUT"}, read_join, AT(join_path), false},
    {{"left-join", 0, "INPUT", QUERIES, JOIN,
      "the same, keeping rows with no match"}, read_left_join, AT(join_path), false},
    {{"on", 0, "COL[=COL],...", QUERIES, JOIN,
      "the keys to match, as left=right"}, read_join_keys, AT(join_keys), false},
    {{"join-names", 0, "A,B,...", QUERIES, JOIN,
      "names for a joined input that has no header"}, read_names, AT(join_names), false},

    {{"table", 't', "PATH", READERS, INPUT,
      "the table inside HDF5 files; FILE:/PATH says it for one"}, read_string, AT(input.table), false},
    {{"delimiter", 'd', "CHAR", READERS, INPUT,
      "the separator: a character, tab, or space for runs of blanks"},
     read_separator, AT(input.separator), true},
    {{"header", 0, NULL, READERS, INPUT,
      "the first row holds the names"}, read_header, AT(input.header), true},
    {{"no-header", 0, NULL, READERS, INPUT,
      "the first row is data"}, read_no_header, AT(input.header), true},
    {{"names", 0, "A,B,...", READERS, INPUT, "name the columns"}, read_names, AT(names), true},
    {{"skip", 0, "LINES", READERS, INPUT,
      "pass over this many lines at the top of each file"}, read_count, AT(input.skip_lines), true},
    {{"totals-row", 0, "skip|keep", QUERIES, INPUT,
      "what to do with a last row that looks like totals"}, read_totals_row, AT(input.has_totals), true},
    {{"comment", 0, "CHAR", READERS, INPUT,
      "pass over lines that start with CHAR"}, read_character, AT(input.comment), true},
    {{"quote", 0, "CHAR|none", READERS, INPUT,
      "what quotes a cell (\")"}, read_quote, AT(input.quote), true},
    {{"decimal", 0, ".|,", READERS, INPUT, "the decimal mark"}, read_decimal, AT(input.decimal), true},
    {{"encoding", 0, "NAME", READERS, INPUT,
      "an iconv name, such as cp1252 or gbk (UTF-8)"}, read_string, AT(input.encoding), false},
    {{"type", 0, "COL=TYPE", READERS, INPUT,
      "number, text, date, or date:STRPTIME-FORMAT"}, read_type, AT(types), false},
    {{"null", 0, "[COL=]VALUE", READERS, INPUT,
      "VALUE means missing"}, read_null, AT(nulls), false},
    {{"words", 0, NULL, READERS, INPUT,
      "read plain text as one column, word"}, read_flag, AT(input.words), true},
    {{"bad-rows", 0, "fail|skip", QUERIES, INPUT,
      "what to do with a row that cannot be read (fail)"}, read_bad_rows, 0, false},
    {{"rejects", 0, "FILE", QUERIES, INPUT,
      "skip bad rows, and save them in FILE"}, read_string, AT(rejects_path), false},

    {{"output", 'o', "PATH", WRITERS, OUTPUT,
      "a file, or DIR/ for a Hadoop-style folder (standard output)"}, read_string, AT(output.path), false},
    {{"format", 'f', "FORMAT", WRITERS, OUTPUT,
      "tsv, csv, jsonl, table or h5 (by the extension, else tsv)"}, read_format, AT(output.format), false},
    {{"overwrite", 0, NULL, WRITERS, OUTPUT,
      "replace an output that exists"}, read_flag, AT(output.overwrite), false},
    {{"out-header", 0, NULL, WRITERS, OUTPUT,
      "write a header line even if the input has no names"}, read_flag, AT(output.force_header), false},
    {{"no-out-header", 0, NULL, WRITERS, OUTPUT,
      "write no header line"}, read_flag, AT(output.omit_header), false},
    {{"compress", 0, NULL, WRITERS, OUTPUT,
      "shuffle and gzip HDF5 output"}, read_flag, AT(output.compress), false},

    {{"memory", 0, "SIZE", WRITERS, RUNNING,
      "each rank's memory budget (its share of the allocation)"}, read_size,
     AT(resources.memory_budget), false},
    {{"tmp", 0, "DIR", WRITERS, RUNNING,
      "where work past the budget spills ($TMPDIR)"}, read_string, AT(resources.spill_folder), false},
    {{"stats", 0, NULL, WRITERS, RUNNING,
      "print counters and phase times"}, read_flag, AT(shows_stats), false},
    {{"stats-json", 0, "FILE", WRITERS, RUNNING,
      "write them as JSON"}, read_string, AT(stats_path), false},
    {{"quiet", 'q', NULL, READERS " gen", RUNNING,
      "no progress and no notices, but for skipped rows"}, read_flag, AT(is_quiet), false},
};
/* clang-format on */

const mpimr_option *mpimr_option_at(size_t index) {
    return index < COUNT_OF(OPTIONS) ? &OPTIONS[index].shown : NULL;
}

Status options_init(Options *options, const char *command, Error *err) {
    static const char *const COMMANDS[] = {"topn", "groupby", "sort",     "convert",
                                           "info", "gen",     "mapreduce"};
    for (uint32_t i = 0; i < COUNT_OF(COMMANDS); i++) {
        if (command && strcmp(command, COMMANDS[i]) == 0) {
            *options = (Options){.command = (Command)i,
                                 .command_name = COMMANDS[i],
                                 .limit = i == COMMAND_TOPN ? 10 : NO_LIMIT,
                                 .gen.rows = 100000};
            return OK;
        }
    }
    return fail_usage(err,
                      "no command \"%s\"; there are topn, groupby, sort, convert, info and gen",
                      command ? command : "");
}

static bool is_same(const char *a, const char *b) {
    return a && b && strcmp(a, b) == 0;
}

static void note_word(Options *options, const char *prefix, const char *word) {
    buffer_printf(&options->typed, " %s", prefix);
    buffer_append_shell_word(&options->typed, text_of(word));
}

static const OptionRow *find_option(const char *name) {
    for (const OptionRow *row = OPTIONS; row < OPTIONS + COUNT_OF(OPTIONS); row++) {
        if (strcmp(name, row->shown.name) == 0 ||
            (*name && *name == row->shown.letter && !name[1])) {
            return row;
        }
    }
    return NULL;
}

Status options_set(Options *options, const char *name, const char *value, Error *err) {
    name = name ? name : "";
    const OptionRow *const row = find_option(name);
    if (!row) {
        return fail_usage(err, "no option %s%s; see `mpimr %s --help`",
                          strlen(name) == 1 ? "-" : "--", name, options->command_name);
    }
    const char *const dashes = name[1] ? "--" : "-";
    if (!strstr(row->shown.commands, options->command_name)) {
        /* Only the library has mapreduce, so it is no command to point to. */
        const char *const commands = row->shown.commands;
        const char *const hidden = strstr(commands, " mapreduce");
        return fail_usage(err, "%s%s is not an option of %s, but of: %.*s%s", dashes, name,
                          options->command_name, (int)(hidden ? hidden - commands : 0), commands,
                          hidden ? hidden + strlen(" mapreduce") : commands);
    }
    if (!value != !row->shown.argument) {
        return fail_usage(err, "%s%s %s value", dashes, name, value ? "takes no" : "needs a");
    }
    /* The command always names standard output, which is nothing to repeat to its user. */
    if (row->shown.letter != 'o' || !is_same(value, "-")) {
        note_word(options, dashes, name);
        if (value) {
            note_word(options, "", value);
        }
    }
    char *const copy = arena_string(&options->arena, text_of(value ? value : ""));
    if (!copy) {
        return fail_memory(err);
    }
    options->text_option = row->needs_text ? row->shown.name : options->text_option;
    return error_prefix(row->read(options, copy, (char *)options + row->field, err), err, "%s%s",
                        dashes, name);
}

Status options_add_path(Options *options, const char *path, Error *err) {
    if (!path || !*path) {
        return fail_usage(err, "an input's name is empty");
    }
    const char *const copy = arena_string(&options->arena, text_of(path));
    note_word(options, "", path);
    BUFFER_PUSH(&options->paths, copy);
    return copy ? buffer_check(&options->paths, err) : fail_memory(err);
}

Status options_set_array(Options *options, const char *name, mpimr_array array, Error *err) {
    if (!name || !*name || !text_is_utf8(text_of(name))) {
        return fail_usage(err, "an array's name is empty, or is not UTF-8");
    }
    for (uint32_t i = 0; i < BUFFER_COUNT(&options->arrays, NamedArray); i++) {
        NamedArray *const named = &BUFFER_ITEMS(&options->arrays, NamedArray)[i];
        if (is_same(named->name, name)) {
            named->array = array;
            return OK;
        }
    }
    const NamedArray named = {arena_string(&options->arena, text_of(name)), array};
    BUFFER_PUSH(&options->arrays, named);
    return named.name ? buffer_check(&options->arrays, err) : fail_memory(err);
}

static bool has_callbacks(const mpimr_mapreduce *callbacks) {
    return callbacks->reduce &&
           !callbacks->map_line + !callbacks->map_row + !callbacks->map_task == 2;
}

static const char *find_mistake(const Options *options) {
    const Command command = options->command;
    const InputOptions *const input = &options->input;
    const uint32_t paths = BUFFER_COUNT(&options->paths, char *);
    uint32_t standard_inputs = is_same(options->join_path, "-");
    for (uint32_t i = 0; i < paths; i++) {
        standard_inputs += is_same(BUFFER_ITEMS(&options->paths, const char *)[i], "-");
    }
    const struct {
        bool is_made;
        const char *message;
    } mistakes[] = {
        {command == COMMAND_GEN && paths != 1, "gen makes one table: emp, numbers or groups"},
        {(command == COMMAND_MAPREDUCE) != has_callbacks(&options->mapreduce),
         "a mapreduce job, and no other, takes a reducer and one mapper from "
         "mpimr_job_set_mapreduce()"},
        {options->arrays.size && (paths || command == COMMAND_INFO || options->mapreduce.map_line),
         "arrays stand in place of files, and are not for info or map_line"},
        {options->mapreduce.map_task &&
             (paths || options->arrays.size || options->join_path || options->where),
         "map_task takes no input, join or filter"},
        {!options->output.path && options->output.format, "a format needs an output"},
        {options->output.path && options->output.everywhere,
         "a result is either written or shared"},
        {!paths && !options->arrays.size && !options->mapreduce.map_task,
         "no input: name files, folders or globs, or - for standard input"},
        {standard_inputs > 1, "standard input can be read only once"},
        {command == COMMAND_SORT && !options->order.size, "sort needs --by"},
        {command == COMMAND_GROUPBY && !options->aggregates.size,
         "groupby needs -a, such as -a 'count()'"},
        {options->ties && options->distinct, "--ties and --distinct rule each other out"},
        {options->output.force_header && options->output.omit_header,
         "--out-header and --no-out-header rule each other out"},
        {options->input.words && (options->input.separator || options->input.quote ||
                                  options->input.header == CHOICE_YES),
         "--words reads no table, so -d, --quote and --header do not apply"},
        {options->rejects_path && options->fails_bad_rows,
         "--rejects and --bad-rows fail rule each other out"},
        {options->join_path && !options->join_keys.size, "a join needs --on"},
        {!options->join_path && (options->join_keys.size || options->join_names.size),
         "--on and --join-names need --join or --left-join"},
        {input->separator && !input->no_quotes &&
             input->separator == (input->quote ? input->quote : '"'),
         "the separator cannot also be the quote"},
    };
    for (size_t i = 0; i < COUNT_OF(mistakes); i++) {
        if (mistakes[i].is_made) {
            return mistakes[i].message;
        }
    }
    return NULL;
}

Status options_check(Options *options, Error *err) {
    const char *const mistake = find_mistake(options);
    if (mistake) {
        return fail_usage(err, "%s", mistake);
    }
    InputOptions *const input = &options->input;
    input->names = BUFFER_ITEMS(&options->names, const char *);
    input->name_count = BUFFER_COUNT(&options->names, char *);
    input->types = BUFFER_ITEMS(&options->types, TypeOption);
    input->type_count = BUFFER_COUNT(&options->types, TypeOption);
    input->nulls = BUFFER_ITEMS(&options->nulls, NullOption);
    input->null_count = BUFFER_COUNT(&options->nulls, NullOption);
    options->skips_bad_rows |= options->rejects_path != NULL;
    options->gen.name = options->paths.size ? BUFFER_ITEMS(&options->paths, const char *)[0] : NULL;
    input->lines = options->mapreduce.map_line != NULL;
    return OK;
}

void options_free(Options *options) {
    Buffer *const lists[] = {&options->paths,     &options->order,      &options->groups,
                             &options->select,    &options->aggregates, &options->lets,
                             &options->join_keys, &options->join_names, &options->names,
                             &options->types,     &options->nulls,      &options->typed,
                             &options->arrays};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        buffer_free(lists[i]);
    }
    arena_free(&options->arena);
}
