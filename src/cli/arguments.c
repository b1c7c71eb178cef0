#include "cli/arguments.h"

#include <getopt.h>
#include <string.h>

enum { MAX_OPTIONS = 64, FIRST_LONG = 256, VERSION = FIRST_LONG - 1, PLAIN_WORD = 1 };

typedef struct Grammar {
    struct option longs[MAX_OPTIONS + 3];
    char shorts[2 * MAX_OPTIONS + 4];
} Grammar;

static void make_grammar(Grammar *grammar) {
    /* The - keeps inputs in place among the options, and the : tells a missing value apart. */
    *grammar = (Grammar){
        {{"help", no_argument, NULL, 'h'}, {"version", no_argument, NULL, VERSION}}, "-:h"};
    char *letters = grammar->shorts + strlen(grammar->shorts);
    const mpimr_option *option = NULL;
    for (size_t i = 0; i < MAX_OPTIONS && (option = mpimr_option_at(i)); i++) {
        grammar->longs[i + 2] =
            (struct option){option->name, option->argument ? required_argument : no_argument, NULL,
                            FIRST_LONG + (int)i};
        if (option->letter) {
            *letters++ = option->letter;
            letters = stpcpy(letters, option->argument ? ":" : "");
        }
    }
}

static void set_option(Arguments *arguments, int code, const char *value) {
    const char letter[] = {(char)code, '\0'};
    const mpimr_option *const option =
        code >= FIRST_LONG ? mpimr_option_at((size_t)(code - FIRST_LONG)) : NULL;
    arguments->is_quiet |= (option ? option->letter : code) == 'q';
    mpimr_job_set(arguments->job, option ? option->name : letter, value);
}

Arguments arguments_parse(int argc, char **argv) {
    Arguments arguments = {0};
    if (argc > 1 && strcmp(argv[1], "help") == 0) {
        return (Arguments){.command = argv[2], .wants_help = true};
    }
    if (argc > 1 && argv[1][0] != '-') {
        arguments.command = argv[1];
        arguments.is_parallel = strcmp(argv[1], "info") != 0;
        argc--, argv++;
    }
    arguments.job = mpimr_job_create(arguments.command);
    if (arguments.is_parallel) {
        mpimr_job_set(arguments.job, "output", "-");
    }
    Grammar grammar;
    make_grammar(&grammar);
    for (int code = 0;
         (code = getopt_long(argc, argv, grammar.shorts, grammar.longs, NULL)) != -1;) {
        if (code == 'h' || code == VERSION) {
            *(code == 'h' ? &arguments.wants_help : &arguments.wants_version) = true;
        } else if (code == PLAIN_WORD) {
            mpimr_job_add_input(arguments.job, optarg);
        } else if (code == '?' && !optopt) {
            mpimr_job_set(arguments.job, argv[optind - 1] + strlen("--"), NULL);
        } else if (code == '?' || code == ':') {
            /* The job words the complaint, given the same mistake. */
            set_option(&arguments, optopt, code == ':' ? NULL : "");
        } else {
            set_option(&arguments, code, optarg);
        }
    }
    while (optind < argc) {
        mpimr_job_add_input(arguments.job, argv[optind++]);
    }
    return arguments;
}
