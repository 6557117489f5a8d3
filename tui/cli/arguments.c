/* Not getopt_long: that takes any prefix of a name, so that a slip such as --forc would force. */
#include "tui/cli/arguments.h"

#include <string.h>

struct parser {
    struct invocation *call;
    char *const *argv;
    int argc, at;
    bool named; /* the command's word has been read */
};

/* Gives what is attached to the flag, as in --url=VALUE or -oVALUE, or NULL. Of two flags with one name,
 * one that is in `wanted` wins. */
static bool flag_find(enum flag *out, const char **attached, const char *word, uint64_t wanted)
{
    bool found = false;
    bool is_long = word[1] == '-';
    size_t length = is_long ? strcspn(word + 2, "=") : 0;
    for (enum flag flag = 0; flag < FLAG_COUNT; flag++) {
        const struct flag_info *info = flag_info(flag);
        if (is_long && strlen(info->name) == length && strncmp(word + 2, info->name, length) == 0)
            *attached = word[2 + length] ? word + 3 + length : NULL;
        else if (!is_long && info->letter == word[1] && (info->value || !word[2]))
            *attached = word[2] ? word + 2 : NULL;
        else
            continue;
        if (!found || wanted & FLAG_BIT(flag))
            *out = flag;
        found = true;
    }
    return found;
}

static void store_flag(struct invocation *call, enum flag flag, const char *value)
{
    const struct flag_info *info = flag_info(flag);
    call->flags[flag] = value;
    if (flag == FLAG_OPTION)
        text_list_add(&call->input.overrides, value);
    else if (flag == FLAG_PLUGIN_DIR)
        text_list_add(&call->input.plugin_dirs, value);
    else if (info->setting && info->value)
        text_list_take(&call->input.overrides, xasprintf("%s=%s", info->setting, value));
}

MUST_CHECK static int read_flag(struct parser *parser, struct error *err)
{
    const char *word = parser->argv[parser->at];
    const char *value = NULL;
    enum flag flag = FLAG_COUNT;
    /* What follows "=" is not echoed: it may be a URL with a password. */
    if (!flag_find(&flag, &value, word, parser->call->command->flags))
        return error_set(err, ERROR_USAGE, "unknown option %.*s", (int)strcspn(word, "="), word);
    const struct flag_info *info = flag_info(flag);
    if (!info->value && value)
        return error_set(err, ERROR_USAGE, "--%s takes no value", info->name);
    /* A forgotten value must not swallow the next flag: it could be --dry-run. */
    const char *next = parser->at + 1 < parser->argc ? parser->argv[parser->at + 1] : NULL;
    if (info->value && !value && next && !text_has_prefix(next, "--")) {
        value = next;
        parser->at++;
    }
    /* Nor may an unset shell variable widen a filter, or fall back on another cluster. */
    if (info->value && (!value || (!value[0] && flag != FLAG_NOTE)))
        return error_set(err, ERROR_USAGE, "--%s needs a value: %s", info->name, info->value);
    store_flag(parser->call, flag, text_or(value, ""));
    return 0;
}

MUST_CHECK static int read_word(struct parser *parser, struct error *err)
{
    const char *word = parser->argv[parser->at];
    if (parser->named) {
        text_list_add(&parser->call->operands, word);
        return 0;
    }
    parser->named = true;
    const struct command *command = command_find(word);
    if (!command)
        return error_set(err, ERROR_USAGE, "unknown command \"%s\"", word);
    parser->call->command = command;
    return 0;
}

/* No flag's name holds white space, but a script that opens with a comment does. */
static bool looks_like_flag(const char *word)
{
    if (word[0] != '-' || word[1] == '\0')
        return false;
    return word[1] != '-' || strcspn(word, " \t\n") >= strcspn(word, "=");
}

MUST_CHECK static int check_fit(const struct invocation *call, struct error *err)
{
    const struct command *command = call->command;
    const char *name = text_or(command->name, "the dashboard");
    for (enum flag flag = 0; flag < FLAG_COUNT; flag++)
        if (call->flags[flag] && !((GLOBAL_FLAGS | command->flags) & FLAG_BIT(flag)))
            return error_set(err, ERROR_USAGE, "%s does not take --%s", name, flag_info(flag)->name);
    if (call->flags[FLAG_PROFILES] && call->flags[FLAG_ALL_PROFILES])
        return error_set(err, ERROR_USAGE, "give either --profiles or --all-profiles");
    if (call->operands.count < command->least)
        return error_set(err, ERROR_USAGE, "%s needs %s", name, command->operands);
    if (call->operands.count > command->most)
        return error_set(err, ERROR_USAGE, "%s did not expect \"%s\"", name,
                         call->operands.items[command->most]);
    return 0;
}

int arguments_parse(struct invocation *out, int argc, char *const *argv, struct error *err)
{
    *out = (struct invocation){.command = command_find(NULL)};
    struct parser parser = {.call = out, .argv = argv, .argc = argc};
    bool flags_ended = false;
    int rc = 0;
    /* It reads on after an error, to learn which command is to report it. */
    for (parser.at = 1; parser.at < argc; parser.at++) {
        struct error *first = rc == 0 ? err : NULL;
        if (!flags_ended && text_equal(argv[parser.at], "--"))
            flags_ended = true;
        else if (!flags_ended && looks_like_flag(argv[parser.at]))
            rc |= read_flag(&parser, first);
        else
            rc |= read_word(&parser, first);
    }
    out->input.config_path = out->flags[FLAG_CONFIG];
    out->input.profile = out->flags[FLAG_PROFILE];
    /* Last, so that no -o can take it back. */
    if (out->flags[FLAG_READ_ONLY])
        text_list_take(&out->input.overrides, xasprintf("%s=true", flag_info(FLAG_READ_ONLY)->setting));
    if (rc < 0 || out->flags[FLAG_HELP] || out->flags[FLAG_VERSION])
        return rc;
    return check_fit(out, err);
}

int invocation_load_profiles(struct profile_list *out, const struct invocation *call, struct error *err)
{
    if (call->flags[FLAG_PROFILES] || call->flags[FLAG_ALL_PROFILES])
        return profile_list_load(out, &call->input, call->flags[FLAG_PROFILES], err);
    return profile_list_load_one(out, &call->input, err);
}

void invocation_clear(struct invocation *call)
{
    http_client_free(call->http);
    profile_list_free(&call->profiles);
    text_list_free(&call->operands);
    text_list_free(&call->input.overrides);
    text_list_free(&call->input.plugin_dirs);
    *call = (struct invocation){0};
}
