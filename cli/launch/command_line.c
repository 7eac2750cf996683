/* The traced command as text. */
#include "launch/command_line.h"

#include "text/escape.h"

#include <sys/stat.h>

char *command_line_of(char *const *words)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                "0123456789%+,-./:=@_";
    char *line = NULL;
    size_t size;
    FILE *file = open_memstream(&line, &size);
    for (char *const *word = words; file && *word; word++) {
        const char *quote = **word && !(*word)[strspn(*word, plain)] ? "" : "'";
        fprintf(file, "%s%s", word == words ? "" : " ", quote);
        for (const char *at = *word; *at; at++)
            fprintf(file, *at == '\'' ? "'\\%c'" : "%c", *at);
        fputs(quote, file);
    }
    if (file)
        fclose(file);
    return line;
}

static bool is_script(const char *word)
{
    static const char *const extensions[] = {".py", ".sh", ".bash", ".pl", ".rb",
                                             ".jl", ".r",  ".js",   ".lua"};
    struct stat status;
    for (size_t i = 0; i < RTL_COUNT(extensions); i++)
        if (rtl_has_suffix(word, extensions[i]))
            return stat(word, &status) == 0 && S_ISREG(status.st_mode);
    return false;
}

char *const *command_line_stored(const struct plan *plan, char *names[COMMAND_NAMES])
{
    char **command = plan->call.operands;
    if (plan->args->store_command || !*command)
        return command;
    memset((void *)names, 0, COMMAND_NAMES * sizeof *names);
    names[0] = basename(*command);
    /* Only before any other word is -m the interpreter's own. */
    bool is_python_option = strncmp(names[0], "python", strlen("python")) == 0;
    for (char **word = command + 1; *word && !names[1] && !is_script(*command); word++) {
        is_python_option &= **word == '-' && strcmp(*word, "-c") != 0;
        if (is_python_option && strcmp(*word, "-m") == 0) {
            names[1] = word[0];
            names[2] = word[1];
        } else if (is_script(*word)) {
            names[1] = basename(*word);
        }
    }
    return names;
}
