#include "cli/help.h"

#include "mpimr.h"

#include <string.h>

enum { PAGE_WIDTH = 96, OPTION_WIDTH = 27 };

const CommandHelp HELP_COMMANDS[HELP_COMMAND_COUNT] = {
    {"topn", "[-k N] [--by KEYS] [-g COLS] [--ties | --distinct] INPUT...",
     "the first N rows in an order, overall or in each group",
     "  mpirun -np 16 mpimr topn -k 10 data.h5\n"
     "  mpimr topn -k 3 --by sal --select ename,sal employees.csv\n"
     "  mpimr topn -k 2 -g deptno --by sal,hiredate:asc employees.csv\n"},
    {"groupby", "[-g COLS] -a AGGS [--having EXPR] [--by KEYS] [-k N] INPUT...",
     "counts, exact sums and statistics for each group",
     "  mpimr groupby -g deptno -a 'sum(sal) as total, count()' data.h5\n"
     "  mpimr groupby -g 8 -a 'sum(c6)' in/ -o out/\n"
     "  mpimr groupby --words -g word -a 'count()' --by count -k 20 book.txt\n"},
    {"sort", "--by KEYS INPUT...", "all rows in order; equal ones keep the order they came in",
     "  mpimr sort --by deptno,sal:desc employees.csv -o sorted.csv\n"},
    {"convert", "INPUT...", "the rows as they come, in another format",
     "  mpimr convert employees.csv -o employees.h5 --compress\n"
     "  mpimr convert -w 'sal > 3000' -s ename,sal -f jsonl data.h5\n"},
    {"info", "INPUT...", "the tables, columns and layout of each input, without a full scan",
     "  mpimr info snapshot.hdf5\n"},
    {"gen", "emp|numbers|groups [--rows N] [--seed S] [--keys N] [--skew Z]",
     "a table of test data, the same at any rank count",
     "  mpirun -np 4 mpimr gen emp --rows 10M -o data.h5\n"},
};

static void print_wrapped(FILE *out, const char *text) {
    const size_t room = PAGE_WIDTH - OPTION_WIDTH;
    while (strlen(text) > room) {
        const char *const blank = memrchr(text, ' ', room);
        fprintf(out, "%.*s\n%*s", (int)(blank - text), text, OPTION_WIDTH, "");
        text = blank + 1;
    }
    fprintf(out, "%s\n", text);
}

static void print_options(FILE *out, const char *command) {
    const char *topic = "";
    const mpimr_option *option = NULL;
    for (size_t i = 0; (option = mpimr_option_at(i)); i++) {
        if (!strstr(option->commands, command)) {
            continue;
        }
        if (strcmp(topic, option->topic) != 0) {
            topic = option->topic;
            fprintf(out, "\n%s:\n", topic);
        }
        int width =
            option->letter ? fprintf(out, "  -%c, ", option->letter) : fprintf(out, "%6s", "");
        width += fprintf(out, "--%s %s", option->name, option->argument ? option->argument : "");
        fprintf(out, "%*s", width < OPTION_WIDTH ? OPTION_WIDTH - width : 1, "");
        print_wrapped(out, option->help);
    }
}

void help_print(FILE *out, const char *command) {
    const CommandHelp *const end = HELP_COMMANDS + HELP_COMMAND_COUNT;
    for (const CommandHelp *help = HELP_COMMANDS; command && help < end; help++) {
        if (strcmp(command, help->name) == 0) {
            fprintf(out, "Usage: mpimr %s %s\n\nGives %s.\n\nExamples:\n%s", help->name,
                    help->synopsis, help->summary, help->examples);
            print_options(out, command);
            return;
        }
    }
    fputs("Usage: " HELP_SYNOPSIS "\n\n" HELP_SUMMARY ".\n\n", out);
    for (const CommandHelp *help = HELP_COMMANDS; help < end; help++) {
        fprintf(out, "  %-8s %s\n", help->name, help->summary);
    }
    fprintf(out, "\nExamples:\n%s%s\n" HELP_INPUTS " `mpimr COMMAND --help` lists the options.\n",
            end[-1].examples, HELP_COMMANDS[0].examples);
}
