#include "tui/dashboard/views/columns.h"

#include <string.h>

#include "core/base/clock.h"
#include "core/model/note.h"

static const char *keep(struct cell *cell, struct short_text text)
{
    cell->room = text;
    return cell->room.text;
}

static const char *name_word(const struct snapshot_row *row)
{
    return row->index.name;
}

static const char *source_word(const struct snapshot_row *row)
{
    return row->index.datasource;
}

static const char *kind_word(const struct snapshot_row *row)
{
    return row->index.definition ? kind_name(row->index.definition->kind) : NULL;
}

static const char *mode_word(const struct snapshot_row *row)
{
    return mode_name(row_mode(&row->index));
}

static const char *state_word(const struct snapshot_row *row)
{
    const struct entry *entry = row->index.entry;
    if (!entry)
        return NULL;
    return entry->state == STATE_UNKNOWN ? entry->state_text : state_name(entry->state);
}

static const char *cause_word(const struct snapshot_row *row)
{
    return row->cause ? row->cause->label : NULL;
}

static double no_figure(const struct snapshot_row *row)
{
    (void)row;
    return 0;
}

static double silence_figure(const struct snapshot_row *row)
{
    /* Any one moment after all beats gives the same order. */
    return (double)row_heartbeat_age_ms(&row->index, INT64_C(1) << 50);
}

static double docs_figure(const struct snapshot_row *row)
{
    return (double)row->index.data.docs;
}

static double size_figure(const struct snapshot_row *row)
{
    return (double)row->index.data.bytes;
}

static double rate_figure(const struct snapshot_row *row)
{
    return row->trend ? row->trend->rows_per_second : -1;
}

static const char *name_text(struct cell *cell)
{
    return name_word(cell->row);
}

static const char *source_text(struct cell *cell)
{
    cell->role = ROLE_DIM;
    return source_word(cell->row);
}

static const char *abbreviated(const char *word, int width)
{
    static const char *const pairs[][2] = {
        {"skipping", "skip"}, {"covering", "cover"}, {"incremental", "incr"}, {"scheduled", "sched"}};
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        if (text_equal(word, pairs[i][0]) && (int)strlen(word) > width)
            return pairs[i][1];
    return text_or(word, "-");
}

static const char *kind_text(struct cell *cell)
{
    return abbreviated(kind_word(cell->row), cell->width);
}

static const char *mode_text(struct cell *cell)
{
    return abbreviated(mode_word(cell->row), cell->width);
}

static const char *state_text(struct cell *cell)
{
    return text_or(state_word(cell->row), "-");
}

static const char *condition_text(struct cell *cell)
{
    const struct verdict *verdict = &cell->row->verdict;
    cell->role = verdict_role(verdict);
    return keep(cell, format_text("%s%s", condition_name(verdict->condition), verdict->acked ? ACKED : ""));
}

static const char *heartbeat_text(struct cell *cell)
{
    int64_t age_ms = row_heartbeat_age_ms(&cell->row->index, cell->now_ms);
    if (age_ms < 0)
        return NULL;
    if (cell->row->verdict.condition == CONDITION_STALE)
        cell->role = verdict_role(&cell->row->verdict);
    if (age_ms >= 100 * DAY_MS)
        return keep(cell, format_text("%lldd", (long long)(age_ms / DAY_MS)));
    return keep(cell, format_text("%s", duration_text(age_ms).text));
}

static const char *beats_text(struct cell *cell)
{
    const struct trend *trend = cell->row->trend;
    cell->role = beats_role(trend);
    return keep(cell, format_beats(trend, cell->width));
}

static const char *docs_text(struct cell *cell)
{
    return cell->row->index.data.presence == PRESENCE_PRESENT
               ? keep(cell, format_count(cell->row->index.data.docs))
               : NULL;
}

static const char *size_text(struct cell *cell)
{
    return cell->row->index.data.presence == PRESENCE_PRESENT
               ? keep(cell, format_bytes(cell->row->index.data.bytes))
               : NULL;
}

/* A flat line says something only of an index that should be growing. */
static bool shows_growth(const struct snapshot_row *row)
{
    for (size_t i = 0; row->trend && i < TREND_LENGTH; i++)
        if (row->trend->growth[i] > 0)
            return true;
    return row_mode(&row->index) == MODE_AUTO;
}

static const char *rate_text(struct cell *cell)
{
    float rate = (float)rate_figure(cell->row);
    cell->role = rate > 0 ? ROLE_TEXT : ROLE_DIM;
    return shows_growth(cell->row) ? keep(cell, format_rate(rate)) : NULL;
}

static const char *growth_text(struct cell *cell)
{
    cell->role = ROLE_GRAPH;
    return shows_growth(cell->row) ? keep(cell, format_growth(cell->row->trend, cell->width)) : NULL;
}

static const char *remark_text(struct cell *cell)
{
    const struct snapshot_row *row = cell->row;
    const char *error = row->index.entry ? row->index.entry->error : NULL;
    cell->role = verdict_role(&row->verdict);
    if (row->cause && row->cause->outlook == OUTLOOK_UNKNOWN && error)
        return error;
    if (row->cause && error && cell->width >= 2 * text_width(row->cause->label))
        return keep(cell, format_text("%s: %s", row->cause->label, error));
    if (row->cause)
        return row->cause->label;
    if (row->index.unreadable)
        return row->index.unreadable;
    if (row->verdict.condition == CONDITION_STALLED)
        return row->index.entry->stall;
    if (row->verdict.condition == CONDITION_BLOCKED)
        return cause_still_there(&row->index);
    cell->role = ROLE_DIM;
    for (enum note note = 0; note < NOTE_COUNT; note++)
        if (row->notes & 1U << note)
            return keep(cell, format_text("note: %s", note_name(note)));
    return error ? keep(cell, format_text("past: %s", error)) : NULL;
}

/* clang-format off */
static const struct column columns[COLUMN_COUNT] = {
    [COLUMN_NAME]      = {"INDEX",     64, 24, 0,  FIT_MIDDLE, name_text,      NULL,           name_word},
    [COLUMN_SOURCE]    = {"SOURCE",    16, 7,  9,  FIT_MIDDLE, source_text,    NULL,           source_word},
    [COLUMN_KIND]      = {"KIND",      8,  5,  4,  FIT_LEFT,   kind_text,      NULL,           kind_word},
    [COLUMN_MODE]      = {"MODE",      11, 5,  3,  FIT_LEFT,   mode_text,      NULL,           mode_word},
    [COLUMN_STATE]     = {"STATE",     10, 10, 1,  FIT_LEFT,   state_text,     NULL,           state_word},
    [COLUMN_CONDITION] = {"CONDITION", 18, 10, 0,  FIT_LEFT,   condition_text, no_figure,      NULL},
    [COLUMN_HEARTBEAT] = {"BEAT",      6,  6,  1,  FIT_RIGHT,  heartbeat_text, silence_figure, NULL},
    [COLUMN_BEATS]     = {"BEATS",     8,  8,  7,  FIT_LEFT,   beats_text,     NULL,           NULL},
    [COLUMN_DOCS]      = {"DOCS",      5,  5,  2,  FIT_RIGHT,  docs_text,      docs_figure,    NULL},
    [COLUMN_SIZE]      = {"SIZE",      5,  5,  8,  FIT_RIGHT,  size_text,      size_figure,    NULL},
    [COLUMN_RATE]      = {"RATE",      6,  6,  5,  FIT_RIGHT,  rate_text,      rate_figure,    NULL},
    [COLUMN_GROWTH]    = {"GROWTH",    8,  8,  6,  FIT_LEFT,   growth_text,    NULL,           NULL},
    [COLUMN_REMARK]    = {"ERROR",     16, 11, 3,  FIT_LEFT,   remark_text,    NULL,           cause_word},
};
/* clang-format on */

const struct column *column_of(enum column_id id)
{
    return &columns[id];
}

bool column_sorts(enum column_id id)
{
    return columns[id].figure || columns[id].word;
}

int column_compare(enum column_id id, const struct snapshot_row *a, const struct snapshot_row *b)
{
    int order = 0;
    if (columns[id].figure) {
        double first = columns[id].figure(a);
        double second = columns[id].figure(b);
        order = (first < second) - (first > second);
    } else {
        const char *first = columns[id].word(a);
        const char *second = columns[id].word(b);
        order = first && second ? strcmp(first, second) : !first - !second;
    }
    return order ? order : (a > b) - (a < b);
}
