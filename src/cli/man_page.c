#include "cli/man_page.h"

#include "cli/help.h"
#include "mpimr.h"

#include <string.h>

/* Leaves `text` as it was typed, so that what is copied from the page works in a shell. */
static void print_text(FILE *out, const char *text) {
    fputs("\\&", out);
    for (; *text; text++) {
        const char *const escape = *text == '\\'   ? "\\e"
                                   : *text == '-'  ? "\\-"
                                   : *text == '\'' ? "\\(aq"
                                   : *text == '\n' ? "\n\\&"
                                                   : NULL;
        fputs(escape ? escape : (const char[]){*text, '\0'}, out);
    }
}

static void print_between(FILE *out, const char *before, const char *text, const char *after) {
    fputs(before, out);
    print_text(out, text);
    fputs(after, out);
}

static void print_commands(FILE *out) {
    fputs(".SH COMMANDS\n", out);
    for (const CommandHelp *help = HELP_COMMANDS; help < HELP_COMMANDS + HELP_COMMAND_COUNT;
         help++) {
        print_between(out, ".TP\n\\fBmpimr ", help->name, "\\fR ");
        print_text(out, help->synopsis);
        print_between(out, "\nGives ", help->summary, ".\n");
        print_between(out, ".IP\n.nf\n", help->examples, "\n.fi\n");
    }
}

static void print_option(FILE *out, const mpimr_option *option) {
    fputs(".TP\n", out);
    if (option->letter) {
        fprintf(out, "\\fB\\-%c\\fR, ", option->letter);
    }
    print_between(out, "\\fB\\-\\-", option->name, "\\fR");
    if (option->argument) {
        print_between(out, " \\fI", option->argument, "\\fR");
    }
    print_between(out, "\n", option->help, "\n.br\n");
    const char *before = "[";
    for (size_t i = 0; i < HELP_COMMAND_COUNT; i++) {
        if (strstr(option->commands, HELP_COMMANDS[i].name)) {
            fprintf(out, "%s%s", before, HELP_COMMANDS[i].name);
            before = ", ";
        }
    }
    fputs("]\n", out);
}

static void print_options(FILE *out) {
    fputs(".SH OPTIONS\nThe commands that take an option follow it in brackets.\n", out);
    const char *topic = "";
    const mpimr_option *option = NULL;
    for (size_t i = 0; (option = mpimr_option_at(i)); i++) {
        if (strcmp(topic, option->topic) != 0) {
            topic = option->topic;
            print_between(out, ".SS ", topic, "\n");
        }
        print_option(out, option);
    }
}

void man_page_print(FILE *out) {
    fputs(".TH MPIMR 1 \"\" \"mpimr " MPIMR_VERSION "\"\n.nh\n.ad l\n"
          ".SH NAME\nmpimr \\- " HELP_SUMMARY "\n",
          out);
    print_between(out, ".SH SYNOPSIS\n", HELP_SYNOPSIS, "\n");
    print_between(out, ".SH DESCRIPTION\n", HELP_INPUTS, "\n");
    print_commands(out);
    print_options(out);
    fputs(".SH ENVIRONMENT\n"
          ".TP\n.B MPIMR_KERNEL\nportable, avx2 or avx512, in place of the processor's best\n"
          ".TP\n.B TMPDIR\nwhere work past the memory budget spills\n"
          ".SH EXIT STATUS\n0 on success, 1 for bad data or failed I/O, and 2 for bad usage.\n"
          ".SH SEE ALSO\n.BR mpirun (1),\n.BR srun (1),\n"
          "and the full manual in the docs folder of mpimr's source.\n",
          out);
}
