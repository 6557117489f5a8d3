#include "tui/dashboard/state/columns.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "core/base/clock.h"
#include "core/model/freshness.h"
#include "core/model/note.h"

/* Columns of this drop rank or higher go before names are cut below a fair width. The others go after. */
#define OPTIONAL_RANK 5
#define HIGHEST_RANK 9
#define FAIR_NAME_WIDTH 42
#define LEAST_NAME_WIDTH 22
/* A name is shown with its boilerplate only if that leaves this much for the remark. */
#define FAIR_REMARK_WIDTH 24

static const char *keep(struct cell *cell, struct short_text text)
{
    cell->room = text;
    return cell->room.text;
}

static const char *cluster_word(const struct cell *cell)
{
    return cell->cluster->label;
}

static const char *name_word(const struct cell *cell)
{
    return cell->row->index.name;
}

static const char *source_word(const struct cell *cell)
{
    return cell->row->index.datasource;
}

static const char *kind_word(const struct cell *cell)
{
    return cell->row->index.definition ? kind_name(cell->row->index.definition->kind) : NULL;
}

static const char *mode_word(const struct cell *cell)
{
    return mode_name(row_mode(&cell->row->index));
}

static const char *state_word(const struct cell *cell)
{
    const struct entry *entry = cell->row->index.entry;
    if (!entry)
        return NULL;
    return entry->state == STATE_UNKNOWN ? entry->state_text : state_name(entry->state);
}

static const char *cause_word(const struct cell *cell)
{
    return cell->row->cause ? cell->row->cause->label : NULL;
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

static const char *source_text(struct cell *cell)
{
    cell->role = ROLE_DIM;
    return source_word(cell);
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

static const char *condition_text(struct cell *cell)
{
    const struct verdict *verdict = &cell->row->verdict;
    cell->role = verdict_role(verdict);
    const char *name = condition_name(verdict->condition);
    return verdict->acked ? keep(cell, format_text("%s" ACKED, name)) : name;
}

static const char *heartbeat_text(struct cell *cell)
{
    int64_t age_ms = row_heartbeat_age_ms(&cell->row->index, cluster_time_ms(cell->cluster));
    if (age_ms < 0)
        return NULL;
    if (cell->row->verdict.condition == CONDITION_STALE)
        cell->role = verdict_role(&cell->row->verdict);
    return keep(cell, format_age(age_ms));
}

static double lag_figure(const struct snapshot_row *row)
{
    return (double)row_lag(&row->index, clock_now_ms()).ms;
}

static const char *lag_text(struct cell *cell)
{
    const struct index_row *row = &cell->row->index;
    int64_t lag_ms = row_lag(row, cluster_time_ms(cell->cluster)).ms;
    if (row->lag_limit_ms && lag_ms > row->lag_limit_ms)
        cell->role = ROLE_WARNING;
    return keep(cell, format_age(lag_ms));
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
    if (cell->activity) {
        cell->role = run_item_role(cell->activity);
        return run_item_text(cell->activity, &cell->room);
    }
    cell->role = verdict_role(&row->verdict);
    if (row->cause && row->cause->outlook == OUTLOOK_UNKNOWN && error)
        return error;
    if (row->cause && error && cell->width >= 2 * text_width(row->cause->label))
        return keep(cell, format_text("%s: %s", row->cause->label, error));
    if (row->cause)
        return row->cause->label;
    if (row->index.unreadable)
        return row->index.unreadable;
    if (row->index.entry && row->verdict.condition == CONDITION_STALLED)
        return row->index.entry->stall;
    if (row->verdict.condition == CONDITION_BEHIND) {
        char *evidence = row_explain_lag(&row->index, cluster_time_ms(cell->cluster));
        keep(cell,
             format_text("%s: %s", format_age(row_lag(&row->index, cluster_time_ms(cell->cluster)).ms).text,
                         evidence));
        free(evidence);
        return cell->room.text;
    }
    if (row->verdict.condition == CONDITION_BLOCKED)
        return cause_still_there(&row->index);
    cell->role = ROLE_DIM;
    for (enum note note = 0; note < NOTE_COUNT; note++)
        if (row->notes & 1U << note)
            return keep(cell, format_text("note: %s", note_name(note)));
    return error ? keep(cell, format_text("past: %s", error)) : NULL;
}

/* clang-format off */
static const struct column columns[] = {
    {"CLUSTER",   0,  0,  0, FIT_LEFT,   NULL,           NULL,           cluster_word, true},
    {"INDEX",     64, 28, 0, FIT_MIDDLE, NULL,           NULL,           name_word,   true},
    {"SOURCE",    16, 7,  9, FIT_MIDDLE, source_text,    NULL,           source_word, true},
    {"KIND",      8,  5,  4, FIT_LEFT,   NULL,           NULL,           kind_word,   false},
    {"MODE",      11, 5,  3, FIT_LEFT,   NULL,           NULL,           mode_word,   false},
    {"STATE",     10, 10, 2, FIT_LEFT,   NULL,           NULL,           state_word,  false},
    {"CONDITION", 18, 10, 0, FIT_LEFT,   condition_text, no_figure,      NULL,        true},
    {"BEAT",      6,  6,  1, FIT_RIGHT,  heartbeat_text, silence_figure, NULL,        false},
    {"BEATS",     8,  8,  7, FIT_LEFT,   beats_text,     NULL,           NULL,        false},
    {"LAG",       6,  6,  3, FIT_RIGHT,  lag_text,       lag_figure,     NULL,        false},
    {"DOCS",      5,  5,  3, FIT_RIGHT,  docs_text,      docs_figure,    NULL,        false},
    {"SIZE",      5,  5,  8, FIT_RIGHT,  size_text,      size_figure,    NULL,        false},
    {"RATE",      6,  6,  5, FIT_RIGHT,  rate_text,      rate_figure,    NULL,        false},
    {"GROWTH",    8,  8,  6, FIT_LEFT,   growth_text,    NULL,           NULL,        false},
    /* The last takes what width is left. */
    {"REMARK",    16, 11, 1, FIT_LEFT,   remark_text,    NULL,           cause_word,  false},
};
/* clang-format on */

const int column_count = COUNT_OF(columns);
_Static_assert(COUNT_OF(columns) <= COLUMN_LIMIT, "raise COLUMN_LIMIT");

const struct column *column_of(int id)
{
    return &columns[id];
}

int column_named(const char *title)
{
    int id = column_count - 1;
    while (id >= 0 && strcasecmp(columns[id].title, title) != 0)
        id--;
    return id;
}

const char *column_text(int id, struct cell *cell)
{
    return columns[id].text ? columns[id].text(cell) : abbreviated(columns[id].word(cell), cell->width);
}

bool column_sorts(int id)
{
    return columns[id].figure || columns[id].word;
}

int columns_parse(unsigned *out, const char *titles, struct error *err)
{
    *out = COLUMN_BIT(COLUMN_CLUSTER) | COLUMN_BIT(COLUMN_NAME);
    for (const char *at = titles + strspn(titles, ", "); *at; at += strspn(at, ", ")) {
        struct short_text title = format_text("%.*s", (int)strcspn(at, ", "), at);
        at += strcspn(at, ", ");
        if (column_named(title.text) >= 0) {
            *out |= COLUMN_BIT(column_named(title.text));
            continue;
        }
        struct short_text known = {""};
        for (int id = COLUMN_NAME; id < column_count; id++)
            known = format_text("%s %s", known.text, columns[id].title);
        return error_set(err, ERROR_USAGE, "there is no column \"%s\"; there are%s", title.text, known.text);
    }
    return 0;
}

struct column_widths columns_measure(const struct cluster *cluster)
{
    const struct snapshot *snapshot = cluster->status.snapshot;
    size_t count = snapshot ? snapshot->row_count : 0;
    struct column_widths wanted = {.names = {LEAST_NAME_WIDTH, LEAST_NAME_WIDTH}};
    for (size_t i = 0; i < count; i++) {
        const struct index_row *row = &snapshot->rows[i].index;
        int length = (int)strlen(row->name);
        wanted.names.whole = int_max(wanted.names.whole, length);
        if (length > wanted.names.bare)
            wanted.names.bare = int_max(wanted.names.bare, length - (int)short_name_prefix(row));
    }
    wanted.of[COLUMN_NAME] = int_min(wanted.names.whole, columns[COLUMN_NAME].width);
    for (int id = COLUMN_NAME + 1; id < column_count; id++) {
        const struct column *column = &columns[id];
        int *width = &wanted.of[id];
        *width = column->measured ? column->narrow_width : column->width;
        for (size_t i = 0; i < count && *width < column->width; i++) {
            struct cell cell = {.row = &snapshot->rows[i], .cluster = cluster, .width = column->width};
            *width =
                int_min(int_max(*width, (int)strlen(text_or(column_text(id, &cell), ""))), column->width);
        }
    }
    return wanted;
}

static int spare_cells(const struct column_widths *widths, int width)
{
    for (int id = 0; id < column_count; id++)
        width -= widths->of[id] ? widths->of[id] + widths->gap : 0;
    return width + widths->gap;
}

static void drop_until_fit(struct column_widths *widths, int width, int kept, int lowest_rank)
{
    for (int rank = HIGHEST_RANK; rank >= lowest_rank; rank--)
        for (int id = 0; id < column_count; id++)
            if (columns[id].drop == rank && id != kept && spare_cells(widths, width) < 0)
                widths->of[id] = 0;
}

/* What is spare goes to the name, then to abbreviated columns, then to the last. */
static void share_spare_cells(struct column_widths *widths, const struct column_widths *wanted, int width)
{
    int last = column_count - 1;
    int *name = &widths->of[COLUMN_NAME];
    int room = *name + spare_cells(widths, width);
    int useful =
        room >= wanted->names.whole + FAIR_REMARK_WIDTH - widths->of[last] || *name >= wanted->names.whole
            ? wanted->names.whole
            : wanted->names.bare;
    /* Room for part of "_index" is of no use, and the remark needs some too. */
    if (room < useful && widths->of[last])
        room = int_min(room, int_max(*name, int_min(useful - SHORT_NAME_SUFFIX_LENGTH,
                                                    room + widths->of[last] - wanted->of[last])));
    *name = int_max(1, int_min(room, int_min(useful, wanted->of[COLUMN_NAME])));
    for (int id = last - 1; id > COLUMN_NAME; id--)
        if (widths->of[id] && spare_cells(widths, width) >= wanted->of[id] - widths->of[id])
            widths->of[id] = wanted->of[id];
    if (widths->of[last])
        widths->of[last] += int_max(0, spare_cells(widths, width));
    else
        *name += int_max(0, spare_cells(widths, width));
}

struct column_widths columns_fit(const struct column_widths *wanted, int width, int kept)
{
    struct column_widths widths = *wanted;
    int last = column_count - 1;
    int *name = &widths.of[COLUMN_NAME];
    widths.gap = 2;
    if (spare_cells(&widths, width) < 0) {
        widths.gap = 1;
        for (int id = 0; id < last; id++)
            if (!columns[id].measured)
                widths.of[id] = columns[id].narrow_width;
        *name = int_min(wanted->names.bare, FAIR_NAME_WIDTH);
        drop_until_fit(&widths, width, kept, OPTIONAL_RANK);
    }
    if (spare_cells(&widths, width) < 0) {
        *name = int_min(*name, columns[COLUMN_NAME].narrow_width);
        widths.of[last] = columns[last].narrow_width;
        drop_until_fit(&widths, width, kept, 1);
    }
    share_spare_cells(&widths, wanted, width);
    return widths;
}

struct column_widths columns_scroll(const struct column_widths *wanted, int width, unsigned chosen, int first)
{
    struct column_widths widths = {.gap = 1, .names = wanted->names};
    widths.of[COLUMN_CLUSTER] = wanted->of[COLUMN_CLUSTER];
    widths.of[COLUMN_NAME] = int_min(wanted->names.bare, int_min(FAIR_NAME_WIDTH, width * 2 / 5));
    for (int id = int_max(first, COLUMN_NAME + 1); id < column_count; id++) {
        if (!(chosen & COLUMN_BIT(id)))
            continue;
        if (spare_cells(&widths, width) <= wanted->of[id])
            break;
        widths.of[id] = wanted->of[id];
    }
    share_spare_cells(&widths, wanted, width);
    return widths;
}
