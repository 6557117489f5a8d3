#include "tests/support/transcript.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/base/buffer.h"
#include "core/base/json.h"
#include "tests/support/loopback.h"
#include "tests/support/program.h"

#define INDENT "    "

/* The fields whose values scripts act on. Of the others only the type is a fact. */
static bool has_fixed_value(const char *key, const json_t *value)
{
    static const char *const keys[] = {
        "datasource",       "kind",  "mode",       "state",     "condition", "status",
        "exit_status",      "type",  "role",       "usable",    "operation", "result",
        "database",         "table", "index_name", "data_type", "skip_type", "index_type",
        "indexed_col_name", "event", "cause",      "fix",       "location",
    };
    /* A failure that had no name may get one. */
    if (json_is_null(value) || json_is_array(value) || json_is_object(value) ||
        text_equal(json_string_value(value), "other"))
        return false;
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (text_equal(keys[i], key))
            return true;
    return false;
}

static void add_fact(struct text_list *facts, const char *fact)
{
    if (!text_list_has(facts, fact))
        text_list_add(facts, fact);
}

static const char *type_name(const json_t *value)
{
    static const char *const names[] = {
        [JSON_OBJECT] = "object",   [JSON_ARRAY] = "array", [JSON_STRING] = "string",
        [JSON_INTEGER] = "integer", [JSON_REAL] = "real",   [JSON_TRUE] = "boolean",
        [JSON_FALSE] = "boolean",   [JSON_NULL] = "null",
    };
    return names[json_typeof(value)];
}

/* `path` leaves out which element of an array it passes through; `owner` is the name of the nearest. */
static void add_json_facts(struct text_list *facts, struct sandbox *box, const char *owner, const char *path,
                           json_t *value)
{
    const char *key = strrchr(path, '.');
    add_fact(facts, sandbox_text(box, "%s: %s", text_or(path, "."), type_name(value)));
    if (key && has_fixed_value(key + 1, value))
        add_fact(facts, sandbox_text(box, "%s%s = %s", owner, path,
                                     (char *)sandbox_keep(box, json_compact(value), free)));
    for (size_t i = 0; i < json_array_size(value); i++) {
        json_t *element = json_array_get(value, i);
        const char *name = text_or(dig_text(element, "name"), dig_text(element, "flint_index_name"));
        add_json_facts(facts, box, *name ? sandbox_text(box, "%s ", name) : owner,
                       sandbox_text(box, "%s[]", path), element);
    }
    json_t *member = NULL;
    json_object_foreach(value, key, member)
    {
        add_json_facts(facts, box, owner, sandbox_text(box, "%s.%s", path, key), member);
    }
}

static const char *take_line(struct sandbox *box, const char **text)
{
    size_t length = strcspn(*text, "\n");
    const char *line = sandbox_text(box, "%.*s", (int)length, *text);
    *text += length + ((*text)[length] == '\n');
    return line;
}

static void add_output_facts(struct text_list *facts, struct sandbox *box, const char *command,
                             const char *out)
{
    while (text_has_prefix(command, "text: ") && *out)
        add_fact(facts, sandbox_text(box, "| %s", take_line(box, &out)));
    while (text_has_prefix(command, "json: ") && *(out += strspn(out, " \n"))) {
        json_error_t where;
        json_t *value = sandbox_keep_json(box, json_loads(out, JSON_DISABLE_EOF_CHECK, &where));
        if (!value) {
            add_fact(facts, "not JSON");
            return;
        }
        add_json_facts(facts, box, "", "", value);
        out += where.position;
    }
}

static bool is_command(const char *line)
{
    return text_has_prefix(line, "exit: ") || text_has_prefix(line, "text: ") ||
           text_has_prefix(line, "json: ");
}

static struct program *run(struct text_list *facts, struct sandbox *box, const char *program,
                           const char *command)
{
    int port = 0, reserved = loopback_reserve(&port);
    struct program *shell =
        RUN(box, "env", sandbox_text(box, "CLOSED_URL=http://127.0.0.1:%d", port),
            sandbox_text(box, "PROGRAM=%s", program),
            sandbox_text(box, "SOURCE=%s", sandbox_source(box, "tests")),
            sandbox_text(box, "TOOLS=%s", sandbox_built(box, "tests/tools")),
            sandbox_text(box, "DS=%s", box->datasource), "bash", "-c",
            sandbox_text(box, ". \"$SOURCE/releases/helpers.bash\"; %s", strchr(command, ' ')));
    close(reserved);
    const char *out = sandbox_replace(box, shell->out, box->datasource, "$DS");
    text_list_free(facts);
    add_fact(facts, sandbox_text(box, "exit %d", shell->status));
    add_output_facts(facts, box, command, out);
    return shell;
}

const char *transcript_record(struct sandbox *box, const char *program, const char *script)
{
    struct buffer transcript = {0};
    struct text_list facts = {0};
    while (*script) {
        const char *line = take_line(box, &script);
        buffer_printf(&transcript, "%s\n", line);
        if (!is_command(line))
            continue;
        const struct program *shell = run(&facts, box, program, line);
        if (shell->status != 0)
            print_message("exit %d: %s\n%s", shell->status, line, shell->err);
        for (size_t i = 0; i < facts.count; i++)
            buffer_printf(&transcript, INDENT "%s\n", facts.items[i]);
    }
    text_list_free(&facts);
    return sandbox_keep(box, buffer_take(&transcript), free);
}

/* A field that was null may since have become known. */
static bool holds(const struct text_list *facts, const char *fact)
{
    if (!text_has_suffix(fact, ": null"))
        return text_list_has(facts, fact);
    size_t compared = strlen(fact) - strlen("null");
    for (size_t i = 0; i < facts->count; i++)
        if (strncmp(facts->items[i], fact, compared) == 0)
            return true;
    return false;
}

const char *transcript_replay(struct sandbox *box, const char *transcript)
{
    struct buffer broken = {0};
    struct text_list facts = {0};
    const struct program *untold = NULL; /* the last command, until it has been shown */
    const char *command = "";
    while (*transcript) {
        const char *line = take_line(box, &transcript);
        if (is_command(line)) {
            command = line;
            untold = run(&facts, box, program_flintop_path(box), command);
        } else if (text_has_prefix(line, INDENT) && !holds(&facts, line + strlen(INDENT))) {
            if (untold)
                buffer_printf(&broken, "%s\n  gave exit %d and\n%.600s%.1500s\n  which lacks\n", command,
                              untold->status, untold->out, untold->err);
            untold = NULL;
            buffer_printf(&broken, "%s\n", line);
        } else if (*line && *line != '#' && !text_has_prefix(line, INDENT)) {
            FAIL_TEST("this is no command, fact or comment: %s", line);
        }
    }
    text_list_free(&facts);
    return sandbox_keep(box, buffer_take(&broken), free);
}
