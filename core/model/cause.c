#include "core/model/cause.h"

#include <ctype.h>
#include <stdlib.h>

#include "core/model/cause_table.h"

#define LOG_UNWRITABLE "the state log cannot be written"

struct team_cause {
    struct cause cause;
    const json_t *patterns;
};

struct team_causes {
    json_t *config; /* what the items point into */
    struct team_cause *items;
    size_t count;
    _Atomic int references;
};

static const struct cause none = {"none", "no cause recorded", "Look up the job's output by its ids.",
                                  .outlook = OUTLOOK_UNKNOWN};
static const struct cause other = {"other", "other error", "Read the error and the job's output.",
                                   .outlook = OUTLOOK_UNKNOWN};
static const struct cause passing = {"passing", "passing error", "Check that what the error names is over.",
                                     .outlook = OUTLOOK_HELPS};
static const struct cause lasting = {"lasting", "lasting error", "Mend what the error names.",
                                     .outlook = OUTLOOK_FUTILE};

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

static enum outlook outlook_parse(const char *name)
{
    for (enum outlook outlook = 0; outlook < COUNT_OF(outlooks); outlook++)
        if (text_equal(name, outlooks[outlook].name))
            return outlook;
    return OUTLOOK_UNKNOWN;
}

struct team_causes *team_causes_new(const json_t *config)
{
    if (!json_object_size(config))
        return NULL;
    struct team_causes *team = xcalloc(1, sizeof *team);
    team->config = json_deep_copy(config);
    team->references = 1;
    const char *name = NULL;
    const json_t *given = NULL;
    json_object_foreach(team->config, name, given)
    {
        *ARRAY_PUSH(team->items, team->count) = (struct team_cause){
            .cause = {.id = name,
                      .label = text_or(json_text_at(given, "label"), name),
                      .first = json_text_at(given, "advice"),
                      .outlook = outlook_parse(json_text_at(given, "retry"))},
            .patterns = json_object_get(given, "patterns"),
        };
    }
    return team;
}

struct team_causes *team_causes_ref(struct team_causes *team)
{
    if (team)
        team->references++;
    return team;
}

void team_causes_unref(struct team_causes *team)
{
    if (!team || --team->references > 0)
        return;
    json_decref(team->config);
    free(team->items);
    free(team);
}

const struct cause *team_cause_at(const struct team_causes *team, size_t position)
{
    return team && position < team->count ? &team->items[position].cause : NULL;
}

static const struct cause *find_in_team(const struct team_causes *team, const char *error)
{
    char *text = xstrdup(text_or(error, ""));
    text_lower(text);
    const struct cause *found = NULL;
    for (size_t i = 0; i < team->count && !found; i++)
        for (size_t j = 0; j < json_array_size(team->items[i].patterns) && !found; j++)
            if (shows(text, json_string_value(json_array_get(team->items[i].patterns, j))))
                found = &team->items[i].cause;
    free(text);
    return found;
}

static const struct cause *find_built_in(const struct entry *entry)
{
    const struct cause *cause = cause_of(entry->error);
    if (cause != &other)
        return cause;
    enum outlook said = outlook_parse(entry->retry);
    return said == OUTLOOK_HELPS ? &passing : said == OUTLOOK_FUTILE ? &lasting : &other;
}

const struct cause *cause_of_entry(const struct team_causes *team, const struct entry *entry)
{
    const struct cause *cause = team ? find_in_team(team, entry->error) : NULL;
    if (cause)
        return cause;
    cause = find_built_in(entry);
    for (size_t i = 0; team && i < team->count; i++)
        if (text_equal(team->items[i].cause.id, cause->id))
            return &team->items[i].cause;
    return cause;
}

const struct cause *cause_of_ended_job(const struct team_causes *team, const struct index_row *row,
                                       enum condition condition)
{
    if (condition != CONDITION_STALE || !row_job_has_ended(row) || !row_job_report(row)->reason)
        return NULL;
    return cause_of_entry(team, &(struct entry){.error = row_job_report(row)->reason});
}

bool condition_has_cause(enum condition condition)
{
    return condition == CONDITION_FAILED || condition == CONDITION_REFRESH_FAILED;
}

const char *cause_fix(const struct cause *cause, const char *usual)
{
    return cause->needs_new_index ? "drop" : usual;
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
    return row->log_blocks ? LOG_UNWRITABLE : NULL;
}

const char *fix_obstacle(const struct index_row *row, const char *fix)
{
    if (!fix || text_equal(fix, "doctor"))
        return NULL;
    bool starts_job = text_equal(fix, "recover") || text_equal(fix, "refresh") || text_equal(fix, "resume");
    if (starts_job && row->source_disabled)
        return "its data source is disabled";
    if (starts_job)
        return cause_still_there(row);
    return row->log_blocks ? LOG_UNWRITABLE : NULL;
}
