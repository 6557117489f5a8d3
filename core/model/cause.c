#include "core/model/cause.h"

#include <ctype.h>
#include <stdlib.h>

#include "core/model/cause_table.h"

static const struct cause none = {"none", "no cause recorded", "Look up the job's log by its ids.",
                                  OUTLOOK_UNKNOWN};
static const struct cause other = {"other", "other error", "Read the error and the job's output.",
                                   OUTLOOK_UNKNOWN};
static const struct cause passing = {"passing", "passing error", "Check that what the error names is over.",
                                     OUTLOOK_HELPS};
static const struct cause lasting = {"lasting", "lasting error", "Mend what the error names.",
                                     OUTLOOK_FUTILE};

static const struct {
    const char *name, *text;
} outlooks[] = {
    [OUTLOOK_UNKNOWN] = {NULL, "Whether starting it again helps is not known."},
    [OUTLOOK_HELPS] = {"helps", "Starting it again helps once the cause is gone."},
    [OUTLOOK_FUTILE] = {"futile", "Starting it again does not help: it will fail the same way."},
    [OUTLOOK_HARMS] = {"harms", "Starting it again makes it worse."},
};

/* The end of the first `piece` in the text from `from`, or NULL. */
static const char *find_piece(const char *text, const char *from, const char *piece, size_t length)
{
    bool opens_number = isdigit((unsigned char)piece[0]);
    bool closes_number =
        length > 1 && isdigit((unsigned char)piece[length - 1]) && isdigit((unsigned char)piece[length - 2]);
    const char *end = from + strlen(from);
    for (; (from = memmem(from, (size_t)(end - from), piece, length)); from++) {
        bool joined_before = opens_number && from > text && isalnum((unsigned char)from[-1]);
        if (!joined_before && !(closes_number && isalnum((unsigned char)from[length])))
            return from + length;
    }
    return NULL;
}

static bool shows(const char *text, const char *sign)
{
    const char *from = text;
    while (from && *sign) {
        size_t length = strcspn(sign, "*");
        from = find_piece(text, from, sign, length);
        sign += length + (sign[length] == '*');
    }
    return from != NULL;
}

static bool shows_any(const char *text, const char *const *signs, size_t most)
{
    for (size_t i = 0; i < most && signs[i]; i++)
        if (shows(text, signs[i]))
            return true;
    return false;
}

static const struct cause *find_known(const char *text)
{
    for (size_t i = 0; i < known_cause_count; i++)
        if (shows_any(text, known_causes[i].signs, MAX_SIGNS))
            return &known_causes[i].cause;
    for (size_t i = 0; i < known_cause_count; i++)
        if (shows_any(text, known_causes[i].hints, MAX_HINTS))
            return &known_causes[i].cause;
    return &other;
}

const struct cause *cause_of(const char *error)
{
    if (text_is_empty(error))
        return &none;
    char *text = xstrdup(error);
    text_lower(text);
    const struct cause *found = find_known(text);
    free(text);
    return found;
}

const struct cause *cause_of_entry(const struct entry *entry)
{
    const struct cause *cause = cause_of(entry->error);
    if (cause != &other)
        return cause;
    if (text_equal(entry->retry, outlook_name(OUTLOOK_HELPS)))
        return &passing;
    return text_equal(entry->retry, outlook_name(OUTLOOK_FUTILE)) ? &lasting : &other;
}

bool cause_is_block(const struct cause *cause)
{
    return text_equal(cause->id, "block") || text_equal(cause->id, "disk");
}

const struct cause *cause_at(size_t position)
{
    static const struct cause *const fallbacks[] = {&passing, &lasting, &other, &none};
    if (position < known_cause_count)
        return &known_causes[position].cause;
    position -= known_cause_count;
    return position < COUNT_OF(fallbacks) ? fallbacks[position] : NULL;
}

const char *outlook_text(enum outlook outlook)
{
    return outlooks[outlook].text;
}

const char *outlook_name(enum outlook outlook)
{
    return outlooks[outlook].name;
}

const char *cause_still_there(const struct index_row *row)
{
    if (row->data.closed)
        return "the data index is still closed";
    if (row->data.blocks & BLOCK_DISK_FULL)
        return "the disk-full block is still on";
    if (row->data.blocks)
        return "the write block is still on";
    if (row->data.health == HEALTH_RED)
        return "the data index is still red";
    return row->log_blocks ? "the log cannot be written" : NULL;
}
