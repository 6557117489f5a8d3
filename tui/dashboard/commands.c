#include "tui/dashboard/commands.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "core/base/nearest.h"
#include "tui/dashboard/actions/clipboard.h"
#include "tui/dashboard/actions/operate.h"
#include "tui/dashboard/actions/profiles.h"
#include "tui/dashboard/actions/search.h"
#include "tui/dashboard/actions/statements.h"
#include "tui/dashboard/actions/themes.h"
#include "tui/dashboard/popups/menu.h"
#include "tui/dashboard/popups/prompt.h"
#include "tui/dashboard/terminal/keyboard.h"
#include "tui/dashboard/views/narrowing.h"

#define BLANKS " \t\n"

static void step_tab(struct app *app, int step)
{
    int count = 1;
    while (binding_of_key('1' + count, 0))
        count++;
    int at = binding_of_view(view_tab(app)->type)->keys[0] - '1';
    view_open(app, binding_of_key('1' + (at + count + step) % count, 0)->view, NULL);
}

static void go_back(struct app *app)
{
    view_open(app, app->view->below ? app->view->below->type : &indices_view, NULL);
}

static void poll_now(struct app *app)
{
    for (size_t i = 0; i < app->cluster_count; i++)
        cluster_poll_now(&app->clusters[i]);
    view_read(app);
}

static void toggle_polling(struct app *app)
{
    for (struct cluster *cluster = app->clusters; cluster < app->clusters + app->cluster_count; cluster++) {
        cluster->paused = !cluster->paused;
        if (cluster->watcher)
            watcher_pause(cluster->watcher, cluster->paused);
    }
}

static void toggle_mouse(struct app *app)
{
    app->mouse = !app->mouse;
    keyboard_take_mouse(app->mouse);
    app_tell(app, ROLE_TEXT,
             app->mouse ? "The mouse now clicks and scrolls. To keep that, put \"mouse = true\" under [ui]."
                        : "The mouse selects text again.");
}

static void open_prompt(struct app *app);

/* What a command does in any view that has no use of its own for it. `row` is NULL unless an index was named.
 */
static void act(struct app *app, const struct binding *binding, struct table_row *row, bool has_argument)
{
    enum action action = binding->action;
    struct table_row *subject = row ? row : view_row(app);
    switch (action) {
    case ACTION_OPEN:
        view_open_on_row(app, &details_view, subject);
        break;
    case ACTION_VIEW:
        if (binding->set == KEYS_INDEX)
            view_open_on_row(app, binding->view, subject);
        else
            view_open(app, binding->view, NULL);
        break;
    case ACTION_NEXT_TAB:
    case ACTION_PREVIOUS_TAB:
        step_tab(app, action == ACTION_NEXT_TAB ? 1 : -1);
        break;
    case ACTION_BACK:
        go_back(app);
        break;
    case ACTION_OPERATE:
    case ACTION_PAUSE_OR_RESUME:
    case ACTION_REFRESH_WITH:
        operate(app, binding, row);
        break;
    case ACTION_COPY:
        if (subject)
            clipboard_offer(app, subject->row);
        break;
    case ACTION_FILTER:
        if (!(app->view->type->keys & KEYS_FILTER))
            view_open(app, &indices_view, NULL);
        narrowing_ask_for_filter(app);
        break;
    case ACTION_ATTENTION:
        app->table.attention_only = !app->table.attention_only;
        index_table_narrow(&app->table);
        break;
    case ACTION_BANNER:
        narrowing_show_banner(app, !has_argument);
        break;
    case ACTION_SEARCH:
        search_prompt(app);
        break;
    case ACTION_SEARCH_NEXT:
    case ACTION_SEARCH_PREVIOUS:
        search_step(app, action == ACTION_SEARCH_NEXT);
        break;
    case ACTION_COMMAND:
        open_prompt(app);
        break;
    case ACTION_RELOAD:
        poll_now(app);
        break;
    case ACTION_PAUSE_POLLING:
        toggle_polling(app);
        break;
    case ACTION_BELL:
        app->bell = !app->bell;
        app_tell(app, ROLE_TEXT, "The bell %s when an index turns critical.",
                 app->bell ? "rings" : "does not ring");
        break;
    case ACTION_MOUSE:
        toggle_mouse(app);
        break;
    case ACTION_THEME:
        themes_choose(app);
        break;
    case ACTION_PROFILE:
        profiles_choose(app);
        break;
    case ACTION_QUIT:
        app_end(app, 0);
        break;
    default:
        cursor_move(&app->view->cursor, action);
        page_scroll(&app->view->page, action);
    }
}

/* By its exact name, on the cluster that the prompt showed or else on the only one that has it. */
MUST_CHECK static int find_named(struct table_row **out, struct app *app, const char *name, struct error *err)
{
    *out = index_table_find(&app->table, app->command_cluster, name, NULL);
    size_t elsewhere = 0;
    struct table_row *other = NULL;
    struct nearest nearest = {.typed = name};
    for (size_t i = 0; !*out && i < app->table.size; i++) {
        struct table_row *row = app->table.worst_first[i];
        nearest_consider(&nearest, row->row->index.name);
        other = text_equal(row->row->index.name, name) && ++elsewhere ? row : other;
    }
    if (elsewhere == 1)
        *out = other;
    if (*out)
        return 0;
    if (elsewhere > 1)
        return error_set(err, ERROR_USAGE, "Several other clusters have %s. Select the one that you mean.",
                         name);
    char *suggestion = nearest_text(&nearest);
    error_format(err, ERROR_NOT_FOUND, "There is no index %s%s", name, suggestion);
    free(suggestion);
    return -1;
}

int command_perform(struct app *app, const struct binding *binding, const char *argument, struct error *err)
{
    struct table_row *row = NULL;
    if (argument && binding->set == KEYS_INDEX) {
        if (find_named(&row, app, argument, err) < 0)
            return -1;
        argument = NULL;
        /* What is open may be about another index. */
        view_open(app, view_tab(app)->type, NULL);
    } else if (!binding_works_in(binding, app->view->type->keys) &&
               !(binding->set == KEYS_INDEX && view_row(app))) {
        view_open(app, &indices_view, NULL);
    }
    struct view *view = app->view;
    if (!view->type->act || !view->type->act(app, view, binding->action))
        act(app, binding, row, argument != NULL);
    if (argument && app->menu)
        return menu_choose(app, argument, err);
    if (argument && app->prompt)
        prompt_answer(app, argument);
    return 0;
}

static bool takes_argument(const struct binding *binding)
{
    static const enum action actions[] = {ACTION_FILTER, ACTION_GROUP, ACTION_SORT_MENU, ACTION_THEME,
                                          ACTION_PROFILE};
    for (size_t i = 0; i < COUNT_OF(actions); i++)
        if (binding->action == actions[i])
            return true;
    return binding->set == KEYS_INDEX;
}

static bool is_keyword(const char *word, size_t length)
{
    for (const char *const *keyword = statement_keywords(); *keyword; keyword++)
        if (strlen(*keyword) == length && strncasecmp(*keyword, word, length) == 0)
            return true;
    return false;
}

static bool begins_keyword(const char *start)
{
    for (const char *const *keyword = statement_keywords(); *keyword; keyword++)
        if (strncasecmp(*keyword, start, strlen(start)) == 0)
            return true;
    return false;
}

/* Every command, and every profile that no command hides. */
static void list_names(struct text_list *names, const struct app *app)
{
    size_t count = 0;
    const struct binding *bindings = bindings_all(&count);
    for (size_t i = 0; i < count; i++)
        if (bindings[i].command)
            text_list_add(names, bindings[i].command);
    const struct text_list *profiles = &app->clusters->settings->profiles;
    for (size_t i = 0; i < profiles->count; i++)
        text_list_add(names, profiles->items[i]);
    if (app->first_profiles->count > 1)
        text_list_add(names, PROFILES_ALL);
}

/* A line whose first word is `name`, and that is not SQL. */
MUST_CHECK static int run_command(struct app *app, const char *name, const char *argument, struct error *err)
{
    const struct binding *binding = binding_of_command(text_equal(name, "q") ? "quit" : name);
    if (binding && argument && !takes_argument(binding))
        return error_set(err, ERROR_USAGE, "%s takes nothing after its name.", binding->command);
    if (binding)
        return command_perform(app, binding, argument, err);
    struct text_list names = {0};
    list_names(&names, app);
    struct nearest nearest = {.typed = name, .whole = true};
    for (size_t i = 0; i < names.count; i++)
        nearest_consider(&nearest, names.items[i]);
    char *suggestion = nearest_text(&nearest);
    int rc = text_list_has(&names, name)
                 ? command_perform(app, binding_of_action(ACTION_PROFILE), name, err)
                 : error_set(err, ERROR_USAGE, "There is no command or profile \"%s\"%s", name,
                             text_or(suggestion, ". Tab lists them."));
    free(suggestion);
    text_list_free(&names);
    return rc;
}

/* "drop NAME" is a command, and "drop index ..." is SQL. So is any longer line that begins with no command.
 */
MUST_CHECK static int submit(struct app *app, const char *text, struct error *err)
{
    text += strspn(text, BLANKS);
    char *name = xstrndup(text, strcspn(text, BLANKS));
    char *rest = xstrdup(text + strlen(name) + strspn(text + strlen(name), BLANKS));
    for (size_t length = strlen(rest); length > 0 && strchr(BLANKS, rest[length - 1]);)
        rest[--length] = '\0';
    bool is_sql = is_keyword(name, strlen(name));
    if (binding_of_command(name))
        is_sql = is_sql && (strpbrk(rest, BLANKS) || is_keyword(rest, strlen(rest)));
    else
        is_sql = is_sql || rest[0];
    /* As in the shell. With any other name it is SQL, about a table. */
    struct table_row *row = NULL;
    struct error no_index;
    bool describes = strcasecmp(name, "describe") == 0 && find_named(&row, app, rest, &no_index) == 0;
    int rc = 0;
    if (describes)
        rc = run_command(app, "details", rest, err);
    else if (is_sql)
        rc = statements_run(app, app->command_cluster, text, err);
    else if (name[0])
        rc = run_command(app, name, text_or(rest, NULL), err);
    free(rest);
    free(name);
    return rc;
}

static void add_if_begins(struct text_list *words, const char *word, const char *start)
{
    if (strncasecmp(word, start, strlen(start)) == 0)
        text_list_add(words, word);
}

/* The choices of the menu that the command would open. */
static void complete_choice(struct text_list *words, struct app *app, const struct binding *binding,
                            const char *start)
{
    if (binding->action == ACTION_THEME || binding->action == ACTION_PROFILE)
        act(app, binding, NULL, true);
    else
        indices_view.act(app, app->view, binding->action);
    for (size_t i = 0; app->menu && i < app->menu->cursor.count; i++)
        add_if_begins(words, app->menu->items[i].value, start);
    menu_free(app->menu);
    app->menu = NULL;
}

static void complete(struct text_list *words, struct app *app, const char *before, const char *start)
{
    before += strspn(before, BLANKS);
    struct short_text first = format_text("%.*s", (int)strcspn(before, BLANKS), before);
    const struct binding *binding = binding_of_command(first.text);
    bool is_second = before[strlen(first.text) + strspn(before + strlen(first.text), BLANKS)] == '\0';
    if (!before[0] && !(start[0] >= 'A' && start[0] <= 'Z')) {
        struct text_list names = {0};
        list_names(&names, app);
        for (size_t i = 0; i < names.count; i++)
            add_if_begins(words, names.items[i], start);
        text_list_free(&names);
    } else if (binding && binding->action == ACTION_FILTER) {
        narrowing_complete_filter(words, app, before, start);
        return;
    } else if (binding && is_second && binding->set != KEYS_INDEX && takes_argument(binding)) {
        complete_choice(words, app, binding, start);
        return;
    }
    bool may_be_sql = !binding || !is_second || !start[0] ||
                      (is_keyword(first.text, strlen(first.text)) && begins_keyword(start));
    if (words->count == 0 && may_be_sql)
        statements_complete(words, app, start);
    /* What the table shows of a name is not how it begins. */
    for (size_t i = 0, none = words->count == 0; none && start[0] && i < app->table.size; i++)
        if (text_holds(app->table.sorted[i]->row->index.name, start))
            text_list_add(words, app->table.sorted[i]->row->index.name);
}

static void open_prompt(struct app *app)
{
    static const struct prompt_type prompt = {
        .label = ":",
        .hint = "A view, operation or profile, or Flint SQL. Tab completes, Up recalls.",
        .submit = submit,
        .complete = complete,
        .has_history = true,
    };
    app->command_cluster = view_cluster(app);
    prompt_open(app, &prompt, app->command_cluster, NULL);
}
