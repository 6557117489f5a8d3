/* Copies a template from standard input to standard output, and replaces each line that holds a marker with
 * text from the program's own tables. So the man pages and the completion cannot fall behind them. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/config/table.h"
#include "tui/cli/command.h"

/* Prints text for roff: a hyphen stays what the user types, and no line can start a request. */
static void roff(const char *before, const char *text, const char *after)
{
    fputs(before, stdout);
    for (const char *at = text; *at; at++) {
        if ((at == text || at[-1] == '\n') && strchr(".'", *at))
            fputs("\\&", stdout);
        if (*at == '-' || *at == '\\')
            fputs(*at == '-' ? "\\-" : "\\e", stdout);
        else
            putchar(*at);
    }
    fputs(after, stdout);
}

static void print_command_flags(uint64_t flags)
{
    const char *before = ".br\nOptions: \\-\\-";
    for (enum flag flag = 0; flag < FLAG_COUNT; flag++) {
        if (flags & FLAG_BIT(flag)) {
            roff(before, flag_info(flag)->name, "");
            before = ", \\-\\-";
        }
    }
    if (flags)
        puts(".");
}

static void print_commands(void)
{
    size_t count;
    const struct command *all = commands(&count);
    for (const struct command *command = all; command < all + count; command++) {
        roff(".TP\n\\fB", text_or(command->name, "(no command)"), "\\fR");
        roff(" \\fI", command->operands, "\\fR\n");
        roff("", command->summary, ".\n");
        if (command->details && command > all && text_equal(command->details, command[-1].details))
            puts("It is used like the command above.");
        else if (command->details)
            roff("", command->details, "\n");
        print_command_flags(command->flags);
    }
}

static void print_flags(uint64_t flags)
{
    for (enum flag flag = 0; flag < FLAG_COUNT; flag++) {
        const struct flag_info *info = flag_info(flag);
        if (!(flags & FLAG_BIT(flag)))
            continue;
        puts(".TP");
        if (info->letter)
            printf("\\fB\\-%c\\fR, ", info->letter);
        roff("\\fB\\-\\-", info->name, "\\fR");
        roff(" \\fI", text_or(info->value, ""), "\\fR\n");
        roff("", info->help, ".\n");
    }
}

static void print_global_flags(void)
{
    print_flags(GLOBAL_FLAGS);
}

static void print_other_flags(void)
{
    print_flags(~GLOBAL_FLAGS);
}

static void print_settings(void)
{
    for (const struct setting *setting = setting_table; setting < setting_table + setting_count; setting++) {
        roff(".TP\n\\fB", setting->key, "\\fR");
        if (setting->fallback)
            roff(" = ", setting->fallback, "");
        roff(setting->of_one_cluster ? " (*)\n" : "\n", setting->help, ".\n");
        if (setting->choices)
            roff("One of: ", setting->choices, ".\n");
        if (setting->variable)
            roff("Also set by \\fB", setting->variable, "\\fR.\n");
    }
}

static void print_completion(void)
{
    size_t count;
    const struct command *all = commands(&count);
    for (const struct command *command = all; command < all + count; command++) {
        printf("    flags_of[%s]='", text_or(command->name, "none"));
        for (enum flag flag = 0; flag < FLAG_COUNT; flag++)
            if ((GLOBAL_FLAGS | command->flags) & FLAG_BIT(flag))
                printf(" --%s", flag_info(flag)->name);
        puts("'");
        if (command->name)
            printf("    operands_of[%s]='%s'\n", command->name, command->operands);
    }
    for (enum flag flag = 0; flag < FLAG_COUNT; flag++) {
        const struct flag_info *info = flag_info(flag);
        if (info->value)
            printf("    value_of[--%s]='%s'\n", info->name, info->value);
        if (info->value && info->letter)
            printf("    value_of[-%c]='%s'\n", info->letter, info->value);
    }
    for (size_t i = 0; i < setting_count; i++)
        printf("    settings+=' %s='\n", setting_table[i].key);
}

static const struct {
    const char *text;
    void (*print)(void);
} markers[] = {
    {"@COMMANDS@", print_commands},       {"@GLOBAL_FLAGS@", print_global_flags},
    {"@OTHER_FLAGS@", print_other_flags}, {"@SETTINGS@", print_settings},
    {"@COMPLETION@", print_completion},
};

int main(void)
{
    char *line = NULL;
    size_t room = 0;
    while (getline(&line, &room, stdin) >= 0) {
        size_t i = 0;
        while (i < COUNT_OF(markers) && !strstr(line, markers[i].text))
            i++;
        if (i < COUNT_OF(markers))
            markers[i].print();
        else
            fputs(line, stdout);
    }
    free(line);
    return ferror(stdin) || fflush(stdout) != 0 || ferror(stdout);
}
