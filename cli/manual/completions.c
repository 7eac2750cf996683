/* Writes the completions for bash and zsh. */
#include "manual/manual.h"

#include <string.h>

static bool takes_value(const struct rtl_option *option)
{
    return option->type != RTL_OPTION_FLAG && option->type != RTL_OPTION_BOOLEAN;
}

static void put_choices(FILE *file, const struct rtl_option *option)
{
    for (const char *const *choice = option->choices; *choice; choice++)
        fprintf(file, "%s%s", choice == option->choices ? "" : " ", *choice);
}

/* The commands' first words; or, after `first`, their second. */
static void put_names(FILE *file, const char *first)
{
    struct cli_command each;
    for (size_t i = 0; cli_command_at(i, &each); i++) {
        const char *name = each.name, *blank = strchr(name, ' ');
        if (!each.internal && (first ? blank && strncmp(name, first, strlen(first)) == 0 : !blank))
            fprintf(file, " %s", blank ? blank + 1 : name);
    }
}

/* As patterns of a `case` are tried in order, names of two words come first. */
static void each_command(FILE *file, void (*put)(FILE *file, const struct cli_command *command))
{
    struct cli_command each;
    for (int pass = 0; pass < 2; pass++)
        for (size_t i = 0; cli_command_at(i, &each); i++)
            if (!each.internal && (strchr(each.name, ' ') == NULL) == pass)
                put(file, &each);
}

static void put_bash_case(FILE *file, const struct cli_command *command)
{
    const struct rtl_options options = manual_options_of(command);
    const struct rtl_option *option;
    fprintf(file, "    '%s '*)\n        options='--help", command->name);
    for (size_t i = 0; (option = rtl_option_at(&options, i, NULL)); i++)
        fprintf(file, " --%s", option->name);
    fputs("'\n        case $3 in\n", file);
    for (size_t i = 0; (option = rtl_option_at(&options, i, NULL)); i++) {
        if (!option->choices)
            continue;
        fprintf(file, option->letter ? "        --%s | -%c) words='" : "        --%s) words='",
                option->name, option->letter);
        put_choices(file, option);
        fputs("' ;;\n", file);
    }
    fprintf(file, "        %s) words='",
            command->name + strcspn(command->name, " ") * (strchr(command->name, ' ') != NULL));
    put_names(file, command->name);
    fputs("' files=true ;;\n        esac ;;\n", file);
}

void manual_print_bash(FILE *file)
{
    fputs(
        "# shellcheck shell=bash\n_rtl() {\n    local options='--help --version' words='' "
        "files=false\n    case \"${COMP_WORDS[*]:1:COMP_CWORD-1} \" in\n    ' ' | 'help ') words='",
        file);
    put_names(file, NULL);
    fputs("' ;;\n", file);
    each_command(file, put_bash_case);
    fputs("    esac\n    [[ $2 != -* ]] || words=$options\n    mapfile -t COMPREPLY < <(compgen -W "
          "\"$words\" -- \"$2\"; ! $files || compgen -f -- \"$2\")\n}\ncomplete -o default -o "
          "filenames -F _rtl rtl\n",
          file);
}

/* Within single quotes and brackets. */
static void put_zsh_text(FILE *file, const char *text)
{
    for (; *text; text++)
        fprintf(file, *text == '\'' ? "'\\%c'" : strchr("[]:\\", *text) ? "\\%c" : "%c", *text);
}

static void put_zsh_option(FILE *file, const struct rtl_option *option, bool by_letter)
{
    if (by_letter)
        fprintf(file, " \\\n    '*-%c%s[", option->letter, takes_value(option) ? "+" : "");
    else
        fprintf(file, " \\\n    '*--%s%s[", option->name, takes_value(option) ? "=" : "");
    put_zsh_text(file, option->help);
    fputs(option->choices ? "]:value:(" : takes_value(option) ? "]:value:_files" : "]", file);
    if (option->choices)
        put_choices(file, option);
    fputs(option->choices ? ")'" : "'", file);
}

static void put_zsh_case(FILE *file, const struct cli_command *command)
{
    const struct rtl_options options = manual_options_of(command);
    const struct rtl_option *option;
    const int size = 1 + (strchr(command->name, ' ') != NULL);
    fprintf(file,
            "('%s '*)\n  shift %d words; (( CURRENT -= %d ))\n  (( CURRENT > 2 )) || compadd --",
            command->name, size, size);
    put_names(file, command->name);
    fprintf(file, "\n  _arguments -S '--help[show the options]' '%s'",
            command->stops_at_operand ? "*::command:_normal" : "*:file:_files");
    for (size_t i = 0; (option = rtl_option_at(&options, i, NULL)); i++) {
        put_zsh_option(file, option, false);
        if (option->letter)
            put_zsh_option(file, option, true);
    }
    fputs(" ;;\n", file);
}

void manual_print_zsh(FILE *file)
{
    fputs("#compdef rtl\ncase \"${words[2,CURRENT-1]} \" in\n(' '|'help ') compadd --", file);
    put_names(file, NULL);
    fputs(" ;;\n", file);
    each_command(file, put_zsh_case);
    fputs("esac\n", file);
}
