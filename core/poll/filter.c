#include "core/poll/filter.h"

#include <fnmatch.h>
#include <stdlib.h>

#include "core/backend/backend.h"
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
    return definition ? backend_of(definition, NULL)->name : NULL;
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

/* Each adds the words that its field can have. */
typedef void words_of(struct text_list *words, const struct snapshot *snapshot);

#define DEFINE_WORDS(function, type, name_of, last)                                \
    static void function(struct text_list *words, const struct snapshot *snapshot) \
    {                                                                              \
        (void)snapshot;                                                            \
        for (int value = 0; value <= (last); value++)                              \
            if (name_of((type)value))                                              \
                text_list_add(words, name_of((type)value));                        \
    }

DEFINE_WORDS(condition_words, enum condition, condition_name, CONDITION_COUNT - 1)
DEFINE_WORDS(state_words, enum state, state_name, STATE_COUNT - 1)
DEFINE_WORDS(kind_words, enum kind, kind_name, KIND_MV)
DEFINE_WORDS(mode_words, enum mode, mode_name, MODE_SCHEDULED)
DEFINE_WORDS(note_words, enum note, note_name, NOTE_COUNT - 1)
DEFINE_WORDS(severity_words, enum severity, severity_name, SEVERITY_UNKNOWN)
DEFINE_WORDS(health_words, enum health, health_name, HEALTH_RED)

static void cause_words(struct text_list *words, const struct snapshot *snapshot)
{
    for (size_t i = 0; team_cause_at(snapshot->causes, i); i++)
        text_list_add(words, team_cause_at(snapshot->causes, i)->id);
    for (size_t i = 0; cause_at(i); i++)
        text_list_add(words, cause_at(i)->id);
}

static const struct field {
    const char *name;
    value_of *value; /* NULL: the notes */
    enum match match;
    bool plain;      /* text without a field is looked for here */
    bool identifies; /* it says which index this is */
    words_of *words; /* its fixed words; or */
    const char *few[12];
} fields[] = {
    {"name", name_of, MATCH_ANYWHERE, .plain = true, .identifies = true},
    {"condition", condition_of, MATCH_START, .plain = true, .words = condition_words},
    {"state", state_of, MATCH_START, .plain = true, .words = state_words},
    {"cause", cause_id_of, MATCH_START, .words = cause_words},
    {"ds", datasource_of, MATCH_WHOLE, .identifies = true},
    {"datasource", datasource_of, MATCH_WHOLE, .identifies = true},
    {"kind", kind_of, MATCH_START, .words = kind_words},
    {"mode", mode_of, MATCH_START, .words = mode_words},
    {"note", NULL, MATCH_START, .words = note_words},
    {"severity", severity_of, MATCH_START, .words = severity_words},
    {"error", error_of, .match = MATCH_ANYWHERE},
    {"job", job_of, .match = MATCH_ANYWHERE},
    {"table", table_of, MATCH_ANYWHERE, .identifies = true},
    {"home", home_of, MATCH_START, .few = {"local", "spark"}},
    {"health", health_of, MATCH_START, .words = health_words},
    {"fix", fix_of, MATCH_START,
     .few = {"doctor", "drop", "pause", "rebuild", "recover", "refresh", "repair", "resume", "unblock",
             "vacuum"}},
    {"acked", acked_of, MATCH_START, .few = {"yes", "no"}},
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

MUST_CHECK static int unknown_field(const char *name, struct error *err)
{
    struct buffer known = {0};
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        buffer_printf(&known, "%s%s", i ? ", " : "", fields[i].name);
    error_set(err, ERROR_USAGE, "no field \"%s\"; there are %s", name, buffer_text(&known));
    buffer_free(&known);
    return -1;
}

MUST_CHECK static int parse_term(struct term *term, char *word, struct error *err)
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

bool filter_names(const struct filter *filter, const struct snapshot_row *row)
{
    for (size_t i = 0; filter && i < filter->count; i++) {
        const struct term *term = &filter->terms[i];
        if (term->field && term->field->identifies && term_matches(term, row) == term->negated)
            return false;
    }
    return true;
}

static struct text_list fixed_words(const struct field *field, const struct snapshot *snapshot)
{
    struct text_list words = {0};
    if (field->words)
        field->words(&words, snapshot);
    for (size_t i = 0; i < COUNT_OF(field->few) && field->few[i]; i++)
        text_list_add(&words, field->few[i]);
    return words;
}

static bool can_match(const struct field *field, const char *choice, const struct snapshot *snapshot)
{
    struct text_list words = fixed_words(field, snapshot);
    bool can = !words.count && !field->identifies;
    for (size_t i = 0; !can && i < words.count; i++)
        can = choice_matches(field, choice, words.items[i]);
    for (size_t i = 0; !can && field->identifies && i < snapshot->row_count; i++) {
        const char *value = field->value(&snapshot->rows[i]);
        can = value && choice_matches(field, choice, value);
    }
    text_list_free(&words);
    return can;
}

static bool term_can_match(const struct term *term, const char *choice, const struct snapshot *snapshot)
{
    for (const struct field *field = fields; !term->field && field->plain; field++)
        if (can_match(field, choice, snapshot))
            return true;
    return term->field && can_match(term->field, choice, snapshot);
}

static char *describe_mistake(const struct field *field, const char *choice, const struct snapshot *snapshot)
{
    if (!field)
        return xasprintf("no index, condition or state matches %s", choice);
    if (field->identifies)
        return xasprintf("no index matches %s:%s", field->name, choice);
    struct text_list words = fixed_words(field, snapshot);
    char *list = text_list_join(&words, ", ");
    char *text = xasprintf("there is no %s:%s (there are %s)", field->name, choice, list);
    free(list);
    text_list_free(&words);
    return text;
}

void filter_find_mistakes(struct text_list *mistakes, struct text_list *idle_exclusions,
                          const struct filter *filter, const struct snapshot *snapshot)
{
    for (size_t i = 0; filter && i < filter->count; i++) {
        const struct term *term = &filter->terms[i];
        bool excludes = term->negated && (!term->field || term->field->identifies);
        for (size_t j = 0; j < term->choices.count; j++)
            if (!term_can_match(term, term->choices.items[j], snapshot))
                text_list_take(excludes ? idle_exclusions : mistakes,
                               describe_mistake(term->field, term->choices.items[j], snapshot));
    }
}
