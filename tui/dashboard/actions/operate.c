#include "tui/dashboard/actions/operate.h"

#include <stdlib.h>
#include <string.h>

#include "tui/common/requests.h"
#include "tui/dashboard/views/plugins.h"

#define USUAL_ACK "8h"

static void plan_targets(struct app *app)
{
    dialog_plan(app, targets_take(&app->cluster.targets));
}

static void refresh_with(struct app *app, const struct menu_item *item)
{
    struct targets *targets = &app->cluster.targets;
    for (size_t i = 0; i < targets->count; i++)
        targets->requests[i].plugin = xstrdup(item->value);
    plan_targets(app);
}

static bool could_refresh(const struct cluster *cluster, enum flintop_role role)
{
    const struct request *request = &cluster->targets.requests[0];
    const struct snapshot_row *row = index_table_find(&cluster->table, request->index, request->datasource);
    if (cluster->targets.count > 1 || !row || !row->index.definition)
        return role != FLINTOP_STREAMING;
    return role == (row->index.definition->local ? FLINTOP_ONE_SHOT : FLINTOP_DELEGATING);
}

static void offer_plugins(struct app *app, void *data, const struct error *failure)
{
    const struct plugin_list *list = data;
    app->menu.empty_text = "No plugin fits this index";
    if (failure)
        app_tell(app, ROLE_CRITICAL, "%s", failure->message);
    for (size_t i = 0; i < list->count; i++)
        if (!list->items[i].problem && could_refresh(&app->cluster, list->items[i].role))
            menu_add(&app->menu, list->items[i].name,
                     format_text("%-11s %s", text_or(plugin_role_name(list->items[i].role), ""),
                                 text_or(list->items[i].summary, ""))
                         .text,
                     NULL, false);
}

static const struct task_type offer_task = {
    .work = plugins_scan, .finish = offer_plugins, .clear = plugins_scan_clear};

static void stop_offering(struct app *app)
{
    task_cancel(app->tasks, &offer_task);
}

static void choose_plugin(struct app *app)
{
    static const struct menu_hooks hooks = {.choose = refresh_with, .close = stop_offering};
    char *title = targets_title(&app->cluster.targets);
    menu_open(app, title, &hooks);
    free(title);
    app->menu.empty_text = "Looking for plugins";
    app_start_task(app, &offer_task, xcalloc(1, sizeof(struct plugin_list)));
}

static int submit_ack(struct app *app, const char *text, struct error *err)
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
    struct targets *targets = &app->cluster.targets;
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
    prompt_open(app, &prompt, NULL);
}

static const struct {
    enum action action;
    enum operation operation;
    void (*next)(struct app *app);
} operations[] = {
    {ACTION_RECOVER, OPERATION_RECOVER, plan_targets},
    {ACTION_REFRESH, OPERATION_REFRESH, plan_targets},
    {ACTION_REFRESH_WITH, OPERATION_REFRESH, choose_plugin},
    {ACTION_PAUSE_OR_RESUME, OPERATION_PAUSE, plan_targets},
    {ACTION_REPAIR, OPERATION_REPAIR, plan_targets},
    {ACTION_DROP, OPERATION_DROP, plan_targets},
    {ACTION_VACUUM, OPERATION_VACUUM, plan_targets},
    {ACTION_ACK, OPERATION_ACK, ask_for_ack},
};

static void aim(struct cluster *cluster, enum operation operation, const struct snapshot_row *row,
                bool with_marks)
{
    struct targets *targets = &cluster->targets;
    const struct index_table *table = &cluster->table;
    bool all_manual = true;
    targets_clear(targets);
    targets->from_marks = with_marks && index_table_mark_count(table) > 0;
    for (size_t i = 0; i < index_table_size(table); i++) {
        const struct snapshot_row *candidate = table->sorted[i];
        if (targets->from_marks ? !index_table_is_marked(table, candidate) : candidate != row)
            continue;
        struct request request = request_for_row(operation, &candidate->index);
        request.selected = targets->from_marks;
        *ARRAY_PUSH(targets->requests, targets->count) = request;
        all_manual &= mode_is_manual(row_mode(&candidate->index));
    }
    targets->hidden = targets->from_marks ? index_table_hidden_mark_count(table) : 0;
    /* One key never pauses some and resumes others. */
    for (size_t i = 0; operation == OPERATION_PAUSE && all_manual && i < targets->count; i++)
        targets->requests[i].operation = OPERATION_RESUME;
}

bool operate(struct app *app, enum action action, const struct snapshot_row *row, bool with_marks)
{
    for (size_t i = 0; i < COUNT_OF(operations); i++) {
        if (operations[i].action != action)
            continue;
        aim(&app->cluster, operations[i].operation, row, with_marks);
        if (app->cluster.targets.count > 0)
            operations[i].next(app);
        else
            app_tell(app, ROLE_TEXT, "No index is selected.");
        return true;
    }
    return false;
}
