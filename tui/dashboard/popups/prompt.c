#include "tui/dashboard/popups/prompt.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "tui/dashboard/widgets/editor.h"

#define REMARK_LINES 6
#define COMPLETIONS_SHOWN 60
#define HISTORY_FILE "statement-history.json"
#define HISTORY_FORMAT 1
#define HISTORY_LENGTH 200

struct prompt {
    const struct prompt_type *type;
    const struct cluster *cluster;
    struct editor editor;
    struct page remark; /* a mistake, or the possible completions */
    size_t recalled;    /* how many lines back; 0 for the one being written */
    char *draft;
};

static char *history_path(const struct settings *settings)
{
    return xasprintf("%s/" HISTORY_FILE, settings->state_dir);
}

/* Fails for a file that is there but cannot be understood, which is then not overwritten either. */
MUST_CHECK static int read_lines(struct text_list *lines, const char *path, struct error *err)
{
    json_t *stored = NULL;
    if (json_load_versioned(&stored, path, HISTORY_FORMAT, err) < 0)
        return err->kind == ERROR_NOT_FOUND ? 0 : -1;
    json_to_text_list(lines, json_object_get(stored, "lines"));
    json_decref(stored);
    return 0;
}

/* A line that is typed again moves to the end. */
static void append(struct text_list *lines, const char *line)
{
    struct text_list kept = {0};
    for (size_t i = lines->count < HISTORY_LENGTH ? 0 : lines->count - HISTORY_LENGTH + 1; i < lines->count;
         i++)
        if (!text_equal(lines->items[i], line))
            text_list_add(&kept, lines->items[i]);
    text_list_add(&kept, line);
    text_list_free(lines);
    *lines = kept;
}

void prompt_load_history(struct app *app)
{
    char *path = history_path(app->clusters->settings);
    if (read_lines(&app->history, path, &app->history_problem) == 0)
        app->history_problem.kind = ERROR_NONE;
    free(path);
}

/* The file is read again, since another dashboard may have added to it. */
MUST_CHECK static int save_line(void *line, const struct task_context *context, struct error *err)
{
    static pthread_mutex_t one_at_a_time = PTHREAD_MUTEX_INITIALIZER;
    struct text_list lines = {0};
    char *path = history_path(context->settings);
    pthread_mutex_lock(&one_at_a_time);
    int rc = read_lines(&lines, path, err);
    if (rc == 0) {
        append(&lines, line);
        json_t *stored = json_pack("{s:o}", "lines", json_from_text_list(&lines));
        rc = json_save_versioned(path, stored, HISTORY_FORMAT, err);
        json_decref(stored);
    }
    pthread_mutex_unlock(&one_at_a_time);
    text_list_free(&lines);
    free(path);
    return rc;
}

static void report_unsaved(struct app *app, void *line, const struct error *failure)
{
    (void)line;
    if (failure)
        app_tell_also(app, ROLE_WARNING, "The line was not added to the history: %s", failure->message);
}

static void history_add(struct app *app, const char *line)
{
    static const struct task_type task = {.work = save_line, .finish = report_unsaved, .confirmed = true};
    append(&app->history, line);
    app_start_task(app, app->clusters, &task, xstrdup(line), NULL);
}

static void remark(struct prompt *prompt, enum role role, const char *text)
{
    page_clear(&prompt->remark);
    if (text)
        page_add(&prompt->remark, role, NULL, text);
}

void prompt_open(struct app *app, const struct prompt_type *type, const struct cluster *cluster,
                 const char *text)
{
    struct prompt *prompt = app->prompt = xcalloc(1, sizeof *prompt);
    prompt->type = type;
    prompt->cluster = cluster;
    editor_set(&prompt->editor, text_or(text, ""));
    if (type->has_history && app->history_problem.kind != ERROR_NONE)
        page_printf(&prompt->remark, ROLE_WARNING, NULL, "No earlier history: %s",
                    app->history_problem.message);
}

void prompt_free(struct prompt *prompt)
{
    if (!prompt)
        return;
    editor_clear(&prompt->editor);
    page_clear(&prompt->remark);
    free(prompt->draft);
    free(prompt);
}

static void submit(struct app *app)
{
    struct prompt *prompt = app->prompt;
    const char *text = editor_text(&prompt->editor);
    struct error err;
    app->prompt = NULL;
    if (prompt->type->submit(app, text, &err) < 0) {
        app->prompt = prompt;
        remark(prompt, ROLE_CRITICAL, err.message);
        return;
    }
    if (prompt->type->has_history && text[0])
        history_add(app, text);
    prompt_free(prompt);
}

void prompt_answer(struct app *app, const char *text)
{
    editor_set(&app->prompt->editor, text);
    submit(app);
}

static void cancel(struct app *app)
{
    if (app->prompt->type->cancel)
        app->prompt->type->cancel(app);
    prompt_free(app->prompt);
    app->prompt = NULL;
}

static void recall(struct prompt *prompt, const struct text_list *history, bool older)
{
    if (older ? prompt->recalled == history->count : prompt->recalled == 0)
        return;
    if (prompt->recalled == 0) {
        free(prompt->draft);
        prompt->draft = xstrdup(editor_text(&prompt->editor));
    }
    prompt->recalled = older ? prompt->recalled + 1 : prompt->recalled - 1;
    editor_set(&prompt->editor,
               prompt->recalled ? history->items[history->count - prompt->recalled] : prompt->draft);
}

static size_t word_start(const struct editor *editor)
{
    const char *text = editor_text(editor);
    size_t at = editor->at;
    while (at > 0 && !strchr(" \n,;()=`'\"!", text[at - 1]))
        at--;
    return at;
}

/* Of sorted words. */
static char *common_start(const struct text_list *words)
{
    const char *first = words->items[0];
    const char *last = words->items[words->count - 1];
    size_t length = 0;
    while (first[length] && first[length] == last[length])
        length++;
    char *start = xmalloc(length + 1);
    text_copy(start, length + 1, first);
    return start;
}

static void list_completions(struct prompt *prompt, const struct text_list *words)
{
    struct buffer list = {0};
    size_t count = 0;
    for (size_t i = 0; i < words->count; i++)
        if ((i == 0 || !text_equal(words->items[i], words->items[i - 1])) && count++ < COMPLETIONS_SHOWN)
            buffer_printf(&list, "  %s", words->items[i]);
    page_printf(&prompt->remark, ROLE_GRAPH, NULL, "%zu choices:%s", count, buffer_text(&list));
    buffer_free(&list);
}

static void complete(struct app *app)
{
    struct prompt *prompt = app->prompt;
    size_t from = word_start(&prompt->editor);
    char *typed = xstrndup(editor_text(&prompt->editor) + from, prompt->editor.at - from);
    struct text_list words = {0};
    char *before = xstrndup(editor_text(&prompt->editor), from);
    prompt->type->complete(&words, app, before, typed);
    free(before);
    text_list_sort(&words);
    remark(prompt, ROLE_DIM, words.count ? NULL : "No completion");
    if (words.count > 0) {
        char *start = common_start(&words);
        if (strcasestr(start, typed))
            editor_replace(&prompt->editor, from, start);
        if (!text_equal(start, words.items[words.count - 1]))
            list_completions(prompt, &words);
        free(start);
    }
    text_list_free(&words);
    free(typed);
}

static void edit(struct app *app, struct keypress press)
{
    struct prompt *prompt = app->prompt;
    remark(prompt, ROLE_TEXT, NULL);
    if (editor_press(&prompt->editor, press))
        return;
    bool older = press.key == PRESS_UP || press.key == PRESS_CONTROL('P');
    bool newer = press.key == PRESS_DOWN || press.key == PRESS_CONTROL('N');
    if ((older || newer) && prompt->type->has_history)
        recall(prompt, &app->history, older);
    else if (press.key == PRESS_TAB && prompt->type->complete)
        complete(app);
}

void prompt_press(struct app *app, struct keypress press)
{
    struct prompt *prompt = app->prompt;
    struct error err;
    if (!press.pasted && press.key == PRESS_ENTER) {
        submit(app);
    } else if (!press.pasted && (press.key == PRESS_ESCAPE || press.key == PRESS_CONTROL('C'))) {
        cancel(app);
    } else {
        edit(app, press);
        if (prompt->type->change && prompt->type->change(app, editor_text(&prompt->editor), &err) < 0)
            remark(prompt, ROLE_WARNING, err.message);
    }
}

void prompt_draw(struct app *app, struct area *area)
{
    struct prompt *prompt = app->prompt;
    struct pen line = pen_at(area_take_bottom(area, 1), 0);
    if (prompt->cluster && app->cluster_count > 1)
        cluster_draw_label(prompt->cluster, &line);
    pen_printf(&line, ROLE_KEY, " %s ", prompt->type->label);
    editor_draw(&prompt->editor, &line);

    if (prompt->remark.paragraph_count == 0) {
        struct pen hint = pen_at(area_inset(area_take_bottom(area, 1), 0, 1), 0);
        pen_rest(&hint, ROLE_DIM, prompt->type->hint);
        return;
    }
    page_draw_at_bottom(&prompt->remark, area, REMARK_LINES);
}
