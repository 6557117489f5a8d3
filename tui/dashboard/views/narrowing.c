#include "tui/dashboard/views/narrowing.h"

#include <string.h>

#include "core/model/note.h"
#include "tui/dashboard/popups/menu.h"
#include "tui/dashboard/popups/prompt.h"

MUST_CHECK static int apply_filter(struct app *app, const char *text, struct error *err)
{
    return index_table_filter(&app->table, text, err);
}

static void clear_filter(struct app *app)
{
    if (app->table.narrowed_by_banner)
        app->table.only_cluster = NULL;
    app->table.narrowed_by_banner = false;
    IGNORE_FAILURE(index_table_filter(&app->table, NULL, NULL)); /* an empty filter is always valid */
}

static void offer_term(struct text_list *words, const char *start, const char *field, const char *value)
{
    struct short_text term = format_text("%s:%s", field, text_or(value, ""));
    if (value && text_has_prefix(term.text, start) && !text_list_has(words, term.text))
        text_list_add(words, term.text);
}

void narrowing_complete_filter(struct text_list *words, struct app *app, const char *before,
                               const char *start)
{
    (void)before;
    const struct index_table *table = &app->table;
    for (size_t i = 0; i < table->size; i++) {
        const struct snapshot_row *row = table->sorted[i]->row;
        offer_term(words, start, "condition", condition_name(row->verdict.condition));
        offer_term(words, start, "cause", row->cause ? row->cause->id : NULL);
        offer_term(words, start, "ds", row->index.datasource);
        offer_term(words, start, "mode", mode_name(row_mode(&row->index)));
        for (enum note note = 0; row->notes && note < NOTE_COUNT; note++)
            offer_term(words, start, "note", row->notes & 1U << note ? note_name(note) : NULL);
    }
}

static const struct prompt_type filter_prompt = {
    .label = "Filter",
    .hint = "Text, or condition:failed cause:disk !ds:glue. Tab completes, Esc clears.",
    .submit = apply_filter,
    .change = apply_filter,
    .cancel = clear_filter,
    .complete = narrowing_complete_filter,
};

void narrowing_ask_for_filter(struct app *app)
{
    prompt_open(app, &filter_prompt, NULL, app->table.filter_text);
}

struct short_text narrowing_banner_name(const struct cluster *cluster, const struct banner *banner)
{
    return format_text("%s/%s", text_or(cluster->settings->profile, ""), banner->filter);
}

static void show_chosen_banner(struct app *app, const struct menu_item *item)
{
    struct index_table *table = &app->table;
    for (size_t i = 0; i < app->cluster_count; i++) {
        struct short_text prefix = format_text("%s/", text_or(app->clusters[i].settings->profile, ""));
        if (!text_has_prefix(item->value, prefix.text))
            continue;
        table->only_cluster = app->cluster_count > 1 ? &app->clusters[i] : NULL;
        table->narrowed_by_banner = true;
        table->attention_only = false;
        struct error err;
        if (index_table_filter(table, item->value + strlen(prefix.text), &err) < 0) {
            app_tell(app, ROLE_CRITICAL, "%s", err.message);
            return;
        }
    }
    view_open(app, &indices_view, NULL);
    app_tell(app, ROLE_TEXT, "Showing the %s of that banner. %s marks them, and Esc shows all.",
             format_indices(table->matching_count).text, action_key_text(ACTION_MARK_ALL).text);
}

void narrowing_show_banner(struct app *app, bool at_once)
{
    struct menu *menu = menu_open(app, "Show the indices of", show_chosen_banner);
    menu->empty_text = "No banner is about particular indices";
    for (const struct cluster *cluster = app->clusters; cluster < app->clusters + app->cluster_count;
         cluster++) {
        const struct snapshot *snapshot = cluster->status.snapshot;
        for (size_t i = 0; snapshot && i < snapshot->banner_count; i++) {
            const struct banner *banner = &snapshot->banners[i];
            if (banner->filter)
                menu_add(menu, format_text("%s%.60s", app_name_cluster(app, cluster).text, banner->text).text,
                         NULL, narrowing_banner_name(cluster, banner).text, false);
        }
    }
    if (at_once && menu->cursor.count == 1)
        IGNORE_FAILURE(menu_choose(app, menu->items[0].value, NULL)); /* it is there */
}

void narrowing_undo(struct app *app)
{
    struct index_table *table = &app->table;
    if (table->filter)
        clear_filter(app);
    else if (table->attention_only)
        table->attention_only = false;
    else if (table->only_cluster)
        table->only_cluster = NULL;
    else
        index_table_unmark(table, NULL);
    index_table_narrow(table);
}

const char *narrowing_why_empty(const struct app *app)
{
    const struct index_table *table = &app->table;
    if (table->size > 0 && table->filter)
        return "No index matches. Esc clears the filter.";
    if (table->size > 0 && table->attention_only)
        return "Nothing needs attention. Esc shows all.";
    for (const struct cluster *cluster = app->clusters; cluster < app->clusters + app->cluster_count;
         cluster++)
        if (!cluster->status.snapshot && (!table->only_cluster || table->only_cluster == cluster))
            return cluster->status.problem.kind == ERROR_NONE ? "Reading the cluster"
                                                              : "No data yet; still trying";
    return "No Flint indices here. Press : to create one.";
}
