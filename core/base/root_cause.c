#include "core/base/root_cause.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/base/text.h"

/* Best first. Among lines of one kind the last wins, as it does in a Java stack trace. */
static const struct sign {
    const char *text;
    enum {
        IS_PREFIX,
        IS_INSIDE
    } place;
} signs[] = {
    {"Caused by: ", IS_PREFIX},
    {"Exception: ", IS_INSIDE},
    {"Error: ", IS_INSIDE},
    {" ERROR ", IS_INSIDE},
    {"", IS_INSIDE},
};

/* The error that ended a stream beats all the noise around it, and the mark beats that. */
#define SIGN_COUNT ((int)COUNT_OF(signs))
#define STREAM_BONUS SIGN_COUNT
#define MARK_RANK (2 * SIGN_COUNT + 1)
/* A log record's level stands after its time. */
#define LEVEL_WITHIN 48

static bool opens_log_record(const char *line)
{
    static const char *const levels[] = {" ERROR ", " WARN ", " INFO "};

    for (size_t i = 0; i < COUNT_OF(levels); i++)
        if (memmem(line, strnlen(line, LEVEL_WITHIN), levels[i], strlen(levels[i])))
            return true;
    return false;
}

static void begin_log_record(struct root_cause *cause, const char *line)
{
    cause->in_stream_error = strstr(line, "MicroBatchExecution") && strstr(line, "terminated with error");
    cause->continues = false;
    if (cause->in_stream_error || !cause->stream_failed) {
        cause->file[0] = '\0';
        cause->malformed = false;
    }
    cause->stream_failed = cause->stream_failed || cause->in_stream_error;
}

/* Spark names the file in an outer exception, and what is wrong with it in the innermost. */
static void note_file(struct root_cause *cause, const char *line)
{
    static const char *const leads[] = {"while reading file ", "Failed to read log file "};

    cause->malformed = cause->malformed || strstr(line, "Malformed records");
    for (size_t i = 0; i < COUNT_OF(leads); i++) {
        const char *name = strstr(line, leads[i]);

        if (!name)
            continue;
        name += strlen(leads[i]);
        size_t length = strcspn(name, " ");
        snprintf(cause->file, sizeof cause->file, "%.*s", (int)(length - (length && name[length - 1] == '.')),
                 name);
    }
}

static void choose(struct root_cause *cause, const char *text, int rank)
{
    if (rank < cause->rank)
        return;
    if (cause->file[0] && !strstr(text, cause->file))
        snprintf(cause->text, sizeof cause->text, "%s %s: %s",
                 cause->malformed ? "malformed record in" : "cannot read", cause->file, text);
    else
        snprintf(cause->text, sizeof cause->text, "%s", text);
    cause->rank = rank;
    cause->offset = cause->line_offset;
    cause->continues = rank < MARK_RANK && *text && text[strlen(text) - 1] == ':';
}

static void weigh_line(struct root_cause *cause, const char *line)
{
    if (text_has_prefix(line, ROOT_CAUSE_MARK)) {
        cause->marked = true;
        choose(cause, line + strlen(ROOT_CAUSE_MARK), MARK_RANK);
        return;
    }
    if (cause->continues && !text_has_prefix(line, "at ")) {
        size_t used = strlen(cause->text);
        snprintf(cause->text + used, sizeof cause->text - used, " %s", line);
    }
    cause->continues = false;
    for (int i = 0; i < SIGN_COUNT; i++) {
        const char *found = strstr(line, signs[i].text);

        if (!found || (signs[i].place == IS_PREFIX && found != line))
            continue;
        choose(cause, signs[i].place == IS_PREFIX ? line + strlen(signs[i].text) : line,
               SIGN_COUNT - i + (cause->in_stream_error ? STREAM_BONUS : 0));
        return;
    }
}

static void end_line(struct root_cause *cause)
{
    const char *line = cause->line;

    while (cause->line_length > 0 && isspace((unsigned char)line[cause->line_length - 1]))
        cause->line_length--;
    cause->line[cause->line_length] = '\0';
    cause->line_length = 0;
    while (isspace((unsigned char)*line))
        line++;
    if (!*line)
        return;
    if (opens_log_record(line))
        begin_log_record(cause, line);
    note_file(cause, line);
    weigh_line(cause, line);
}

void root_cause_feed(struct root_cause *cause, const char *bytes, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        cause->fed++;
        if (bytes[i] == '\n' || bytes[i] == '\r') {
            end_line(cause);
            cause->line_offset = cause->fed;
        } else if (cause->line_length + 1 < sizeof cause->line) {
            cause->line[cause->line_length++] = bytes[i];
        }
    }
}

const char *root_cause_finish(struct root_cause *cause)
{
    end_line(cause);
    return cause->text;
}

bool root_cause_is_error(const struct root_cause *cause)
{
    return cause->rank > 1;
}
