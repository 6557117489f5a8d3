#include "core/watch/filter.h"

#include <fnmatch.h>
#include <stdlib.h>

#include "core/model/note.h"

typedef const char *value_of(const struct snapshot_row *row);

static const char *name_of(const struct snapshot_row *row)
{
    return row->index.name;
}

static const char *datasource_of(const struct snapshot_row *row)
{
    return row->index.datasource;
}

static const char *condition_of(const struct snapshot_row *row)
{
    return condition_name(row->verdict.condition);
}

static const char *severity_of(const struct snapshot_row *row)
{
    return severity_name(row->verdict.severity);
}

static const char *state_of(const struct snapshot_row *row)
{
    return row->index.entry ? state_name(row->index.entry->state) : NULL;
}

static const char *kind_of(const struct snapshot_row *row)
{
    return row->index.definition ? kind_name(row->index.definition->kind) : NULL;
}

static const char *mode_of(const struct snapshot_row *row)
{
    return mode_name(row_mode(&row->index));
}

static const char *cause_id_of(const struct snapshot_row *row)
{
    return row->cause ? row->cause->id : NULL;
}

static const char *error_of(const struct snapshot_row *row)
{
    return row->index.entry ? row->index.entry->error : NULL;
}

static const char *job_of(const struct snapshot_row *row)
{
    return row->index.entry ? row->index.entry->job_id : NULL;
}

static const char *table_of(const struct snapshot_row *row)
{
    return definition_subject(row->index.definition);
}

static const char *home_of(const struct snapshot_row *row)
{
    const struct definition *definition = row->index.definition;
    return !definition ? NULL : definition->local ? "local" : "spark";
}

static const char *health_of(const struct snapshot_row *row)
{
    return health_name(row->index.data.health);
}

static const char *fix_of(const struct snapshot_row *row)
{
    return row->verdict.fix;
}

static const char *acked_of(const struct snapshot_row *row)
{
    return row->verdict.acked ? "yes" : "no";
}

/* A word matches from its start, so that the list narrows as one types; other text matches anywhere. A data
 * source is often the start of another's name, and marked rows get changed, so it must match whole. */
enum match {
    MATCH_START,
    MATCH_ANYWHERE,
    MATCH_WHOLE,
};

static const struct field {
    const char *name;
    value_of *value; /* NULL: the notes */
    enum match match;
    bool plain; /* text without a field is looked for here */
} fields[] = {
    {"name", name_of, MATCH_ANYWHERE, true},    {"condition", condition_of, MATCH_START, true},
    {"state", state_of, MATCH_START, true},     {"cause", cause_id_of, MATCH_START, false},
    {"ds", datasource_of, MATCH_WHOLE, false},  {"datasource", datasource_of, MATCH_WHOLE, false},
    {"kind", kind_of, MATCH_START, false},      {"mode", mode_of, MATCH_START, false},
    {"note", NULL, MATCH_START, false},         {"severity", severity_of, MATCH_START, false},
    {"error", error_of, MATCH_ANYWHERE, false}, {"job", job_of, MATCH_ANYWHERE, false},
    {"table", table_of, MATCH_ANYWHERE, false}, {"home", home_of, MATCH_START, false},
    {"health", health_of, MATCH_START, false},  {"fix", fix_of, MATCH_START, false},
    {"acked", acked_of, MATCH_START, false},
};

struct term {
    const struct field *field; /* NULL for plain text */
    bool negated;
    struct text_list choices; /* any may match; with none, any value does */
};

struct filter {
    struct term *terms;
    size_t count;
};

static int unknown_field(const char *name, struct error *err)
{
    struct buffer known = {0};
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        buffer_printf(&known, "%s%s", i ? ", " : "", fields[i].name);
    error_set(err, ERROR_USAGE, "no field \"%s\"; there are %s", name, buffer_text(&known));
    buffer_free(&known);
    return -1;
}

static int parse_term(struct term *term, char *word, struct error *err)
{
    term->negated = *word == '!';
    word += term->negated;
    char *colon = strchr(word, ':');
    if (colon) {
        *colon = '\0';
        for (size_t i = 0; i < COUNT_OF(fields); i++)
            if (text_equal(word, fields[i].name))
                term->field = &fields[i];
        if (!term->field)
            return unknown_field(word, err);
        word = colon + 1;
    }
    char *rest = NULL;
    for (char *choice = strtok_r(word, ",", &rest); choice; choice = strtok_r(NULL, ",", &rest))
        text_list_add(&term->choices, choice);
    /* A lone "!" is a term half typed. */
    term->negated &= term->field || term->choices.count;
    return 0;
}

int filter_parse(struct filter **out, const char *text, struct error *err)
{
    struct filter *filter = xcalloc(1, sizeof *filter);
    char *words = xstrdup(text_or(text, "")), *rest = NULL;
    text_lower(words);
    int rc = 0;
    for (char *word = strtok_r(words, " \t", &rest); word && rc == 0; word = strtok_r(NULL, " \t", &rest))
        rc = parse_term(ARRAY_PUSH(filter->terms, filter->count), word, err);
    free(words);
    if (rc < 0) {
        filter_free(filter);
        return -1;
    }
    *out = filter;
    return 0;
}

void filter_free(struct filter *filter)
{
    if (!filter)
        return;
    for (size_t i = 0; i < filter->count; i++)
        text_list_free(&filter->terms[i].choices);
    free(filter->terms);
    free(filter);
}

static bool choice_matches(const struct field *field, const char *choice, const char *value)
{
    if (strpbrk(choice, "*?"))
        return fnmatch(choice, value, FNM_CASEFOLD | FNM_NOESCAPE) == 0;
    if (field->match == MATCH_WHOLE)
        return strcasecmp(value, choice) == 0;
    if (field->match == MATCH_START)
        return text_has_prefix(value, choice);
    /* Names are lower case already, and this runs for every row at every key. */
    return field->value == name_of ? strstr(value, choice) != NULL : strcasestr(value, choice) != NULL;
}

static bool value_matches(const struct term *term, const struct field *field, const char *value)
{
    for (size_t i = 0; value && i < term->choices.count; i++)
        if (choice_matches(field, term->choices.items[i], value))
            return true;
    return value && !term->choices.count;
}

static bool term_matches(const struct term *term, const struct snapshot_row *row)
{
    if (term->field && term->field->value)
        return value_matches(term, term->field, term->field->value(row));
    for (enum note note = 0; term->field && note < NOTE_COUNT; note++)
        if (row->notes & 1U << note && value_matches(term, term->field, note_name(note)))
            return true;
    for (const struct field *field = fields; !term->field && field->plain; field++)
        if (value_matches(term, field, field->value(row)))
            return true;
    return false;
}

bool filter_matches(const struct filter *filter, const struct snapshot_row *row)
{
    for (size_t i = 0; filter && i < filter->count; i++)
        if (term_matches(&filter->terms[i], row) == filter->terms[i].negated)
            return false;
    return true;
}
