#include "tui/cli/script.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/base/decoder.h"
#include "core/base/files.h"

#define SCRIPT_LIMIT_MIB 16

MUST_CHECK static int read_text(struct buffer *text, const struct invocation *call, struct error *err)
{
    const char *path = call->flags[FLAG_FILE];
    if (!path) {
        for (size_t i = 0; i < call->operands.count; i++)
            buffer_printf(text, "%s%s", i > 0 ? " " : "", call->operands.items[i]);
        return 0;
    }
    bool piped = text_equal(path, "-");
    int fd = piped ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
    int rc = fd < 0 ? -1 : fd_read_all(text, fd, (size_t)SCRIPT_LIMIT_MIB << 20);
    if (rc < 0)
        rc = errno == EFBIG
                 ? error_set(err, ERROR_USAGE, "the SQL is longer than %d MiB: split it", SCRIPT_LIMIT_MIB)
                 : error_errno(err, "cannot read %s", piped ? "standard input" : path);
    if (!piped && fd >= 0)
        close(fd);
    if (rc < 0)
        return -1;
    if (!decode_whole_file(text))
        return error_set(err, ERROR_USAGE,
                         "%s is not in the encoding of its byte order mark; save it as UTF-8 text", path);
    if (strlen(buffer_text(text)) < text->length)
        return error_set(err, ERROR_USAGE, "%s holds a NUL byte; save it as UTF-8 text", path);
    return 0;
}

int script_read(struct script *script, const struct invocation *call, struct error *err)
{
    struct buffer text = {0};
    int rc = read_text(&text, call, err);
    if (rc == 0) {
        rc = script_parse(script, buffer_text(&text), err);
        if (rc < 0 && call->flags[FLAG_FILE] && !text_equal(call->flags[FLAG_FILE], "-"))
            error_prefix(err, "%s", call->flags[FLAG_FILE]);
    }
    buffer_free(&text);
    return rc;
}

char *script_created_name(const struct statement *create)
{
    if (create->verb == VERB_CREATE)
        return statement_index_name(create);
    char *name = statement_subject(create);
    text_lower(name);
    return name;
}

int script_read_definitions(struct script *script, const struct invocation *call, struct error *err)
{
    json_t *names = json_object();
    int rc = script_read(script, call, err);
    for (size_t i = 0; rc == 0 && i < script->count; i++) {
        struct statement *statement = &script->statements[i];
        if (statement->verb != VERB_CREATE && statement->verb != VERB_CREATE_TABLE)
            rc =
                error_set(err, ERROR_USAGE,
                          "a file of definitions holds only CREATE statements; `flintop sql -f` runs others");
        if (rc == 0)
            rc = statement_qualify(statement, call->settings->cluster.datasource, err);
        char *name = rc == 0 ? script_created_name(statement) : NULL;
        if (name && json_object_get(names, name))
            rc = error_set(err, ERROR_USAGE, "%s is defined twice", name);
        else if (name)
            json_set_bool(names, name, true);
        if (rc < 0)
            error_prefix(err, "%s, statement %zu", call->flags[FLAG_FILE], i + 1);
        free(name);
    }
    json_decref(names);
    return rc;
}
