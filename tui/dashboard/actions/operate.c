#include "tui/dashboard/actions/operate.h"

#include <stdlib.h>
#include <string.h>

#include "core/plugin/plugins.h"
#include "tui/common/requests.h"
#include "tui/dashboard/popups/dialog.h"
#include "tui/dashboard/popups/menu.h"
#include "tui/dashboard/popups/prompt.h"
#include "tui/dashboard/state/view.h"
#include "tui/dashboard/views/plugins.h"

#define USUAL_ACK "8h"

static void plan_targets(struct app *app)
{
    dialog_plan(app, targets_take(app->targets));
}

static void refresh_with(struct app *app, const struct menu_item *item)
{
    struct targets *targets = app->targets;
    for (size_t i = 0; i < targets->count; i++)
        targets->requests[i].plugin = xstrdup(item->value);
    plan_targets(app);
}

static bool could_refresh(const struct app *app, enum flintop_role role)
{
    const struct request *request = &app->targets->requests[0];
    const struct table_row *found =
        index_table_find(&app->table, app->targets->cluster, request->index, request->datasource);
    if (app->targets->count > 1 || !found || !found->row->index.definition)
        return role != FLINTOP_STREAMING;
    return role == (found->row->index.definition->local ? FLINTOP_ONE_SHOT : FLINTOP_DELEGATING);
}

static void offer_plugins(struct app *app, void *data, const struct error *failure)
{
    const struct plugin_list *list = data;
    app->menu->empty_text = "No plugin fits this index";
    if (failure)
        app_tell(app, ROLE_CRITICAL, "%s", failure->message);
    for (size_t i = 0; i < list->count; i++)
        if (!list->items[i].problem && could_refresh(app, list->items[i].role))
            menu_add(app->menu, list->items[i].name,
                     format_text("%-11s %s", text_or(plugin_role_name(list->items[i].role), ""),
                                 text_or(list->items[i].summary, ""))
                         .text,
                     NULL, false);
}

static const struct task_type offer_task = {
    .work = plugins_scan, .finish = offer_plugins, .clear = plugins_scan_clear};

static void choose_plugin(struct app *app)
{
    char *title = targets_title(app->targets);
    menu_open(app, title, refresh_with)->cluster = app->targets->cluster;
    free(title);
    app->menu->empty_text = "Looking for plugins";
    app_start_task(app, app->targets->cluster, &offer_task, xcalloc(1, sizeof(struct plugin_list)),
                   &app->menu->filling);
}

MUST_CHECK static int submit_ack(struct app *app, const char *text, struct error *err)
{
    text += strspn(text, " ");
    size_t length = strcspn(text, " ");
    char *duration = length ? xstrndup(text, length) : xstrdup(USUAL_ACK);
    int64_t ack_ms = 0;
    int rc = ack_duration_parse(&ack_ms, duration, err);
    free(duration);
    if (rc < 0)
        return -1;
    const char *note = text + length + strspn(text + length, " ");
    struct targets *targets = app->targets;
    for (size_t i = 0; i < targets->count; i++) {
        targets->requests[i].ack_ms = ack_ms;
        targets->requests[i].ack_note = xstrdup(text_or(note, NULL));
    }
    plan_targets(app);
    return 0;
}

static void ask_for_ack(struct app *app)
{
    static const struct prompt_type prompt = {
        .label = "Ack for",
        .hint = "How long, then a note: 2h ticket 4411. Empty is " USUAL_ACK "; 0 takes an ack back.",
        .submit = submit_ack,
    };
    prompt_open(app, &prompt, app->targets->cluster, NULL);
}

/* The cluster of the cursor's row if it has marks, else that of the worst marked row. */
static const struct cluster *marked_cluster(struct app *app)
{
    const struct cluster *preferred = view_cluster(app), *first = NULL;
    for (size_t i = 0; i < app->table.size; i++) {
        const struct table_row *row = app->table.worst_first[i];
        if (row->marked && row->cluster == preferred)
            return preferred;
        if (row->marked && !first)
            first = row->cluster;
    }
    return first;
}

struct aim operate_aim(struct app *app)
{
    const struct index_table *table = &app->table;
    struct table_line line = index_table_selected(table);
    bool in_table = app->view->type == &indices_view;
    struct aim aim = {.from_marks = in_table && table->mark_count > 0};
    aim.from_group = in_table && !aim.from_marks && line.group && !line.row;
    const struct cluster *cluster = aim.from_marks ? marked_cluster(app) : NULL;
    for (size_t i = 0; cluster && i < table->size; i++)
        if (table->sorted[i]->marked && table->sorted[i]->cluster == cluster)
            *ARRAY_PUSH(aim.rows, aim.count) = table->sorted[i];
    for (size_t i = 0; aim.from_group && i < line.group->count; i++)
        *ARRAY_PUSH(aim.rows, aim.count) = line.group->members[i];
    if (aim.count == 0 && view_row(app))
        *ARRAY_PUSH(aim.rows, aim.count) = view_row(app);
    return aim;
}

/* One key never pauses some and resumes others. */
static const struct operation *operation_of(const struct binding *binding, const struct aim *aim)
{
    if (binding->action != ACTION_PAUSE_OR_RESUME)
        return binding->action == ACTION_REFRESH_WITH ? &operation_refresh : binding->operation;
    for (size_t i = 0; i < aim->count; i++)
        if (!mode_is_manual(row_mode(&aim->rows[i]->row->index)) ||
            row_is_half_paused(&aim->rows[i]->row->index))
            return &operation_pause;
    return &operation_resume;
}

/* By what the row shows. Only a plan can tell for sure, so the key is never refused for this. */
static bool could_work(const struct operation *operation, const struct table_row *listed)
{
    const struct snapshot_row *row = listed->row;
    const struct entry *entry = row->index.entry;
    if (listed->cluster->settings->cluster.read_only)
        return false;
    if (operation == &operation_unblock)
        return row->index.data.blocks || row->index.log_blocks;
    if (listed->cluster->status.snapshot->watch_only)
        return false;
    if (text_equal(row->verdict.fix, operation->name))
        return true;
    if (operation == &operation_ack)
        return entry && row->verdict.severity != SEVERITY_OK;
    if (!entry || !row->index.definition || row->index.rebuild)
        return false;
    bool manual = mode_is_manual(row_mode(&row->index));
    bool settled = entry->state == STATE_ACTIVE || entry->state == STATE_FAILED ||
                   (entry->state == STATE_REFRESHING && !manual);
    bool can_start = cluster_can_start_job(listed->cluster, &row->index);
    if (operation == &operation_refresh)
        return can_start && entry->state == STATE_ACTIVE && row_mode(&row->index) != MODE_AUTO;
    if (operation == &operation_resume)
        return can_start && entry->state == STATE_ACTIVE && manual;
    if (operation == &operation_pause)
        return settled && !manual;
    if (operation == &operation_recover)
        return can_start && row->verdict.condition == CONDITION_STALLED;
    if (operation == &operation_rebuild)
        return can_start && settled;
    return operation == &operation_drop && settled;
}

const char *operate_hint(const struct aim *aim, const struct binding *binding)
{
    const struct operation *operation = operation_of(binding, aim);
    for (size_t i = 0; i < aim->count; i++)
        if (could_work(operation, aim->rows[i]))
            return operation == &operation_resume ? "Resume" : binding->footer;
    return NULL;
}

const struct table_row *operate_advised_row(const struct aim *aim)
{
    const struct table_row *worst = NULL;
    for (size_t i = 0; i < aim->count; i++) {
        bool skipped = (aim->from_marks || aim->from_group) && aim->rows[i]->row->verdict.acked;
        if (!skipped && (!worst || aim->rows[i]->rank < worst->rank))
            worst = aim->rows[i];
    }
    const struct binding *fix = worst ? binding_of_fix(worst->row->verdict.fix) : NULL;
    /* The key that would resume one index pauses them all if another is running. */
    return fix && text_equal(operation_of(fix, aim)->name, worst->row->verdict.fix) ? worst : NULL;
}

const struct binding *operate_advice(const struct aim *aim)
{
    const struct table_row *advised = operate_advised_row(aim);
    return advised ? binding_of_fix(advised->row->verdict.fix) : NULL;
}

static void fill_targets(struct targets *targets, const struct index_table *table, const struct aim *aim,
                         const struct operation *operation)
{
    targets->cluster = aim->rows[0]->cluster;
    targets->from_marks = aim->from_marks;
    for (size_t i = 0; i < aim->count; i++) {
        struct request request = request_for_row(operation, &aim->rows[i]->row->index);
        request.selected = aim->from_marks || aim->from_group;
        *ARRAY_PUSH(targets->requests, targets->count) = request;
    }
    if (aim->from_marks) {
        targets->hidden = index_table_hidden_marks(table, targets->cluster);
        targets->elsewhere = table->mark_count - aim->count;
    }
}

void operate_clear(struct app *app)
{
    if (app->targets)
        targets_clear(app->targets);
    free(app->targets);
    app->targets = NULL;
}

void operate(struct app *app, const struct binding *binding, struct table_row *row)
{
    struct aim aim = {0};
    if (row)
        *ARRAY_PUSH(aim.rows, aim.count) = row;
    else
        aim = operate_aim(app);
    if (aim.count == 0) {
        app_tell(app, ROLE_TEXT, "No index is selected.");
        return;
    }
    const struct operation *operation = operation_of(binding, &aim);
    operate_clear(app);
    app->targets = xcalloc(1, sizeof *app->targets);
    fill_targets(app->targets, &app->table, &aim, operation);
    free(aim.rows);
    if (binding->action == ACTION_REFRESH_WITH)
        choose_plugin(app);
    else if (operation == &operation_ack)
        ask_for_ack(app);
    else
        plan_targets(app);
}
