/* --help and `flintop help`, from the tables. */
#include <stdio.h>
#include <stdlib.h>

#include "tui/cli/command.h"
#include "tui/cli/output.h"

/* Takes `term`. */
static void print_term(char *term, const char *meaning)
{
    printf("  %-30s %s\n", term, meaning);
    free(term);
}

static void print_flags(const char *heading, uint64_t flags)
{
    if (flags)
        printf("\n%s:\n", heading);
    for (enum flag flag = 0; flag < FLAG_COUNT; flag++) {
        const struct flag_info *info = flag_info(flag);
        const char letter[] = {'-', info->letter, ',', '\0'};
        if (flags & FLAG_BIT(flag))
            print_term(
                xasprintf("%3s --%s %s", info->letter ? letter : "", info->name, text_or(info->value, "")),
                info->help);
    }
}

static void print_overview(void)
{
    size_t count;
    const struct command *all = commands(&count);
    printf("Usage: flintop [OPTIONS] [COMMAND]\n\nWatch and fix the Flint indices of an OpenSearch cluster.\n"
           "\nCommands:\n");
    for (size_t i = 0; i < count; i++)
        print_term(xasprintf("%s %s", text_or(all[i].name, "(none)"), all[i].operands), all[i].summary);
    print_flags("Options, before or after the command", GLOBAL_FLAGS);
    printf("\nExit status: 0 done, 1 refused or failed, 2 bad usage.\n");
}

static void print_command(const struct command *command)
{
    printf("Usage: flintop %s%s%s [OPTIONS]\n\n%s.\n", command->name, command->operands[0] ? " " : "",
           command->operands, command->summary);
    if (command->details)
        printf("%s\n", command->details);
    print_flags("Options", command->flags);
    print_flags("Options of every command", GLOBAL_FLAGS);
}

int help_command(const struct invocation *call)
{
    const struct command *subject = call->command;
    if (subject->run == help_command) {
        subject = command_find(call->operands.count > 0 ? call->operands.items[0] : NULL);
        if (!subject)
            return output_usage(NULL, "unknown command \"%s\"", call->operands.items[0]);
    }
    if (subject->name)
        print_command(subject);
    else
        print_overview();
    return STATUS_DONE;
}
