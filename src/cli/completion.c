#include "cli/completion.h"

#include "cli/help.h"
#include "mpimr.h"

#include <stdbool.h>
#include <string.h>

/* The size of the list such as fail|skip that `text` starts with, or 0. */
static size_t choices_size(const char *text) {
    const size_t size = strspn(text, "abcdefghijklmnopqrstuvwxyz0123456789|");
    return memchr(text, '|', size) ? size : 0;
}

static void print_choices(FILE *out, const char *text) {
    for (const char *const end = text + choices_size(text); text < end; text++) {
        fputc(*text == '|' ? ' ' : *text, out);
    }
}

static bool is_path(const char *argument) {
    return strstr("PATH FILE DIR INPUT", argument) && strlen(argument) > 1;
}

/* Offers an option's choices, or nothing where a file's name would be wrong. */
static void print_value_cases(FILE *out) {
    const mpimr_option *option = NULL;
    for (size_t i = 0; (option = mpimr_option_at(i)); i++) {
        if (option->argument && !is_path(option->argument)) {
            fprintf(out, "    --%s", option->name);
            if (option->letter) {
                fprintf(out, " | -%c", option->letter);
            }
            fputs(") words='", out);
            print_choices(out, option->argument);
            fputs("' ;;\n", out);
        }
    }
}

static void print_command_cases(FILE *out) {
    for (const CommandHelp *help = HELP_COMMANDS; help < HELP_COMMANDS + HELP_COMMAND_COUNT;
         help++) {
        fprintf(out, "        %s:-*) words='--help", help->name);
        const mpimr_option *option = NULL;
        for (size_t i = 0; (option = mpimr_option_at(i)); i++) {
            if (strstr(option->commands, help->name)) {
                fprintf(out, " --%s", option->name);
            }
        }
        fputs("' ;;\n", out);
        if (choices_size(help->synopsis)) {
            fprintf(out, "        %s:*) ((COMP_CWORD > 2)) || words='", help->name);
            print_choices(out, help->synopsis);
            fputs("' ;;\n", out);
        }
    }
}

void completion_print(FILE *out) {
    fputs("# Written by `mpimr help bash-completion`.\n"
          "_mpimr() {\n    local words=files\n    case $3 in\n    \"$1\" | help) words='",
          out);
    for (size_t i = 0; i < HELP_COMMAND_COUNT; i++) {
        fprintf(out, "%s ", HELP_COMMANDS[i].name);
    }
    fputs("help --help --version' ;;\n", out);
    print_value_cases(out);
    fputs("    *)\n        case ${COMP_WORDS[1]}:$2 in\n", out);
    print_command_cases(out);
    fputs("        esac\n        ;;\n    esac\n"
          "    COMPREPLY=()\n"
          "    if [[ $words != files ]]; then\n"
          "        compopt +o default 2>/dev/null\n"
          "        mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$2\")\n"
          "    fi\n}\n"
          "complete -o default -F _mpimr mpimr\n",
          out);
}
