#include "tui/dashboard/actions/statements.h"

#include <stdlib.h>
#include <string.h>

#include "core/inspect/query.h"
#include "tui/dashboard/actions/completion.h"
#include "tui/dashboard/app.h"
#include "tui/dashboard/views/result.h"

void statements_step_ended(struct app *app, bool well)
{
    struct statements *statements = &app->cluster.statements;
    size_t left = statements->script.count - statements->next;
    statements->stage = STAGE_NONE;
    if (well || left == 0)
        return;
    statements->next = statements->script.count;
    app_tell_also(app, ROLE_WARNING, "%zu later statement%s not run.", left, left == 1 ? " was" : "s were");
}

void statements_run_started(struct app *app, const char *id)
{
    struct statements *statements = &app->cluster.statements;

    statements->stage = STAGE_RUNNING;
    text_copy(statements->run, sizeof statements->run, id);
}

void statements_run_ended(struct app *app, const char *id, bool well)
{
    if (app->cluster.statements.stage == STAGE_RUNNING && text_equal(id, app->cluster.statements.run))
        statements_step_ended(app, well);
}

struct query {
    struct statement statement;
    char *text;
    json_t *table;
};

static int run_query(void *data, const struct task_tools *tools, struct error *err)
{
    struct query *query = data;
    return query_run(&query->table, tools->http, &query->statement, err);
}

static void show_result(struct app *app, void *data, const struct error *failure)
{
    const struct query *query = data;
    if (failure) {
        app_tell(app, ROLE_CRITICAL, "%s: %s", query->text, failure->message);
    } else {
        result_add(&app->cluster.statements.results, query->text, query->table);
        view_open(app, VIEW_RESULT);
    }
    statements_step_ended(app, !failure);
}

static void clear_query(void *data)
{
    struct query *query = data;
    statement_clear(&query->statement);
    free(query->text);
    json_decref(query->table);
}

static const struct task_type query_task = {
    .work = run_query, .finish = show_result, .clear = clear_query, .needs_http = true};

static void begin_query(struct app *app, struct statement *statement)
{
    struct query *query = xcalloc(1, sizeof *query);
    query->text = statement_print(statement);
    query->statement = *statement;
    *statement = (struct statement){0};
    app->cluster.statements.stage = STAGE_QUERYING;
    app_start_task(app, &query_task, query);
}

bool statements_cancel_query(struct app *app)
{
    if (app->cluster.statements.stage != STAGE_QUERYING)
        return false;
    task_cancel(app->tasks, &query_task);
    app_tell(app, ROLE_TEXT, "The query was given up.");
    statements_step_ended(app, false);
    return true;
}

static void begin_change(struct app *app, struct statement *statement)
{
    struct request request = {0};
    struct error err;
    if (request_from_statement(&request, statement, app->cluster.settings, &err) < 0) {
        app_tell(app, ROLE_CRITICAL, "%s", err.message);
        statements_step_ended(app, false);
        return;
    }
    struct targets targets = {.from_statement = true};
    *ARRAY_PUSH(targets.requests, targets.count) = request;
    targets_update_stillness(&targets, &app->cluster.table);
    app->cluster.statements.stage = STAGE_CONFIRMING;
    dialog_plan(app, targets);
}

void statements_tick(struct app *app)
{
    struct statements *statements = &app->cluster.statements;
    if (statements->stage != STAGE_NONE || statements->next == statements->script.count ||
        app->modal != MODAL_NONE)
        return;
    struct statement *statement = &statements->script.statements[statements->next++];
    if (query_is_one(statement))
        begin_query(app, statement);
    else
        begin_change(app, statement);
}

void statements_clear(struct statements *statements)
{
    script_free(&statements->script);
    page_clear(&statements->results);
    *statements = (struct statements){0};
}

static int submit(struct app *app, const char *text, struct error *err)
{
    struct statements *statements = &app->cluster.statements;
    if (text_equal(text, "q") || text_equal(text, "quit"))
        app_end(app, 0);
    if (app->ending || text[strspn(text, " ")] == '\0')
        return 0;
    if (statements->next < statements->script.count || statements->stage == STAGE_CONFIRMING)
        return error_set(err, ERROR_REFUSED, "Earlier statements are still waiting their turn.");
    struct script script = {0};
    if (script_parse(&script, text, err) < 0)
        return -1;
    task_cancel(app->tasks, &query_task);
    view_close(app, VIEW_RESULT);
    statements_clear(statements);
    statements->script = script;
    statements_tick(app);
    return 0;
}

void statements_prompt(struct app *app)
{
    static const struct prompt_type prompt = {
        .label = ":",
        .hint = "Flint SQL, such as SHOW FLINT INDEXES. Tab completes, Up recalls, Esc leaves.",
        .submit = submit,
        .complete = complete_statement,
        .has_history = true,
    };
    prompt_open(app, &prompt, NULL);
}
