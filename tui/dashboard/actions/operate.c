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
    const struct snapshot_row *row = index_table_find(&app->table, request->index, request->datasource);
    if (app->targets->count > 1 || !row || !row->index.definition)
        return role != FLINTOP_STREAMING;
    return role == (row->index.definition->local ? FLINTOP_ONE_SHOT : FLINTOP_DELEGATING);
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
    menu_open(app, title, refresh_with);
    free(title);
    app->menu->empty_text = "Looking for plugins";
    app_start_task(app, &offer_task, xcalloc(1, sizeof(struct plugin_list)), &app->menu->filling);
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
    prompt_open(app, &prompt, NULL);
}

static void aim(struct app *app, const struct operation *operation)
{
    struct targets *targets = app->targets;
    const struct index_table *table = &app->table;
    const struct snapshot_row *row = view_row(app);
    bool all_manual = true;
    targets->from_marks = app->view->type == &indices_view && index_table_mark_count(table) > 0;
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
    for (size_t i = 0; operation == &operation_pause && all_manual && i < targets->count; i++)
        targets->requests[i].operation = &operation_resume;
}

void operate_clear(struct app *app)
{
    if (app->targets)
        targets_clear(app->targets);
    free(app->targets);
    app->targets = NULL;
}

void operate(struct app *app, const struct binding *binding)
{
    operate_clear(app);
    app->targets = xcalloc(1, sizeof *app->targets);
    aim(app, binding->action == ACTION_REFRESH_WITH ? &operation_refresh : binding->operation);
    if (app->targets->count == 0)
        app_tell(app, ROLE_TEXT, "No index is selected.");
    else if (binding->action == ACTION_REFRESH_WITH)
        choose_plugin(app);
    else if (binding->operation == &operation_ack)
        ask_for_ack(app);
    else
        plan_targets(app);
}
