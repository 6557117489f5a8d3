#include "tui/dashboard/actions/statements.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "core/inspect/query.h"
#include "tui/dashboard/popups/dialog.h"
#include "tui/dashboard/views/result.h"

struct statements {
    struct cluster *cluster;
    struct script script;
    size_t next;
    /* The statement before `next` is under way while one of these is set. */
    struct task *query;
    bool confirming;
    char run[RANDOM_ID_SIZE];
};

static void step_ended(struct app *app, bool well)
{
    struct statements *statements = app->statements;
    size_t left = statements->script.count - statements->next;
    if (well || left == 0)
        return;
    statements->next = statements->script.count;
    app_tell_also(app, ROLE_WARNING, "%zu later statement%s not run.", left, left == 1 ? " was" : "s were");
}

struct query {
    struct statement statement;
    char *title; /* its text, after the label of its cluster if there are several */
    json_t *table;
};

MUST_CHECK static int run_query(void *data, const struct task_context *context, struct error *err)
{
    struct query *query = data;
    return query_run(&query->table, context->http, &query->statement, err);
}

static void show_result(struct app *app, void *data, const struct error *failure)
{
    const struct query *query = data;
    if (failure)
        app_tell(app, ROLE_CRITICAL, "%s: %s", query->title, failure->message);
    else
        result_add(&view_open(app, &result_view, NULL)->page, query->title, query->table);
    step_ended(app, !failure);
}

static void clear_query(void *data)
{
    struct query *query = data;
    statement_clear(&query->statement);
    free(query->title);
    json_decref(query->table);
}

static const struct task_type query_task = {
    .work = run_query, .finish = show_result, .clear = clear_query, .needs_http = true};

static void begin_query(struct app *app, struct statement *statement)
{
    struct query *query = xcalloc(1, sizeof *query);
    char *text = statement_print(statement);
    query->title = xasprintf("%s%s", app_name_cluster(app, app->statements->cluster).text, text);
    free(text);
    query->statement = *statement;
    *statement = (struct statement){0};
    app_start_task(app, app->statements->cluster, &query_task, query, &app->statements->query);
}

bool statements_are_querying(const struct app *app)
{
    return app->statements && app->statements->query;
}

void statements_cancel_query(struct app *app)
{
    task_cancel(app->statements->query);
    app_tell(app, ROLE_TEXT, "The query was given up.");
    step_ended(app, false);
}

static void plan_answered(struct app *app, const char *run_id, bool nothing_to_do)
{
    app->statements->confirming = false;
    if (run_id)
        text_copy(app->statements->run, sizeof app->statements->run, run_id);
    else
        step_ended(app, nothing_to_do);
}

static void begin_change(struct app *app, struct statement *statement)
{
    struct request request = {0};
    struct error err;
    if (request_from_statement(&request, statement, app->statements->cluster->settings, &err) < 0) {
        app_tell(app, ROLE_CRITICAL, "%s", err.message);
        step_ended(app, false);
        return;
    }
    struct targets targets = {.cluster = app->statements->cluster, .listener = plan_answered};
    *ARRAY_PUSH(targets.requests, targets.count) = request;
    targets_update_stillness(&targets, &app->table);
    app->statements->confirming = true;
    dialog_plan(app, targets);
}

void statements_tick(struct app *app)
{
    struct statements *statements = app->statements;
    if (!statements || statements->query || statements->confirming)
        return;
    const struct run_status *run = runs_find(statements->cluster->runs, statements->run);
    if (run && run->alive)
        return;
    if (run)
        step_ended(app, run->ending && run_count(run).done == run->count);
    statements->run[0] = '\0';
    if (statements->next == statements->script.count || app_has_popup(app))
        return;
    struct statement *statement = &statements->script.statements[statements->next++];
    if (query_is_one(statement))
        begin_query(app, statement);
    else
        begin_change(app, statement);
}

void statements_free(struct app *app)
{
    if (!app->statements)
        return;
    task_cancel(app->statements->query);
    script_free(&app->statements->script);
    free(app->statements);
    app->statements = NULL;
}

int statements_run(struct app *app, struct cluster *cluster, const char *text, struct error *err)
{
    const struct statements *statements = app->statements;
    if (statements && (statements->next < statements->script.count || statements->confirming))
        return error_set(err, ERROR_REFUSED, "Earlier statements are still waiting their turn.");
    struct script script = {0};
    if (script_parse(&script, text, err) < 0)
        return -1;
    view_close(app, &result_view);
    statements_free(app);
    app->statements = xcalloc(1, sizeof *app->statements);
    app->statements->cluster = cluster;
    app->statements->script = script;
    statements_tick(app);
    return 0;
}

static void offer(struct text_list *words, const char *start, const char *word)
{
    if (word && strncasecmp(word, start, strlen(start)) == 0)
        text_list_add(words, word);
}

void statements_complete(struct text_list *words, struct app *app, const char *start)
{
    const struct index_table *table = &app->table;
    /* With nothing typed, the index that the operator is looking at. */
    const struct table_row *selected = view_row(app) ? view_row(app) : index_table_selected(table).row;
    if (!start[0] && selected) {
        text_list_add(words, selected->row->index.name);
        return;
    }
    for (size_t i = 0; i < table->size; i++) {
        const struct index_row *row = &table->sorted[i]->row->index;
        offer(words, start, row->name);
        if (row->definition)
            offer(words, start, definition_subject(row->definition));
        if (row->definition && row->definition->kind == KIND_COVERING)
            offer(words, start, row->definition->name);
    }
    for (size_t i = 0; options_name(i); i++)
        offer(words, start, options_name(i));
    /* Names are in lower case, so "fl" means one of them and "FL" the keyword. */
    if (words->count > 0 && !(start[0] >= 'A' && start[0] <= 'Z'))
        return;
    struct text_list keywords = {0};
    for (const char *const *keyword = statement_keywords(); *keyword; keyword++)
        offer(&keywords, start, *keyword);
    if (keywords.count > 0) {
        text_list_free(words);
        *words = keywords;
    }
}
