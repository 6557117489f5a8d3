#include "tui/dashboard/keys.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "core/base/memory.h"

extern const struct view_type events_view, jobs_view, plugins_view, timeline_view, handover_view,
    documents_view, help_view;

#define DO(what) .action = ACTION_##what
#define VIEW(which) DO(VIEW), .view = &(which)
#define OPERATE(what) DO(OPERATE), .operation = &operation_##what
#define ONE_BYTE(name) 0,
#define MOST_OPERATIONS sizeof((char[]){OPERATIONS(ONE_BYTE)})
#define CTRL_KEY PRESS_CONTROL

/* clang-format off */
static const struct binding listed[] = {
    {"Fix", {'r'}, KEYS_INDEX, "recover", "Recover: start the job again", "Recover", 1, OPERATE(recover)},
    {"Fix", {'f'}, KEYS_INDEX, "refresh", "Refresh once", "Refresh", 1, OPERATE(refresh)},
    {"Fix", {'F'}, KEYS_INDEX, NULL, "Refresh with a chosen plugin", "Plugin", 8, DO(REFRESH_WITH)},
    {"Fix", {'p'}, KEYS_INDEX, NULL, "Pause or resume auto refresh", "Pause", 4, DO(PAUSE_OR_RESUME)},
    {"Fix", {0}, KEYS_INDEX, "pause", NULL, NULL, 0, OPERATE(pause)},
    {"Fix", {0}, KEYS_INDEX, "resume", NULL, NULL, 0, OPERATE(resume)},
    {"Fix", {'x'}, KEYS_INDEX, "repair", "Repair: do what the condition calls for", "Repair", 2, OPERATE(repair)},
    {"Fix", {'D'}, KEYS_INDEX, "drop", "Drop: stop using the index, keep its rows", "Drop", 7, OPERATE(drop)},
    {"Fix", {'V'}, KEYS_INDEX, "vacuum", "Vacuum: delete a dropped index for good", "Vacuum", 7, OPERATE(vacuum)},
    {"Fix", {'a'}, KEYS_INDEX, "ack", "Ack: silence a known problem for a while", "Ack", 4, OPERATE(ack)},
    {"Fix", {'s'}, KEYS_RUN, NULL, "Stop the selected run", "Stop", 1, DO(STOP_RUN)},
    {"Fix", {'R'}, KEYS_RUN, NULL, "Retry a run; in Plugins, look again", "Retry", 1, DO(RETRY_RUN)},

    {"Look", {PRESS_ENTER}, KEYS_DETAILS, NULL, "Open the selected row, or fold a group", "Details", 1, DO(OPEN)},
    {"Look", {PRESS_ENTER}, KEYS_JOBS, NULL, NULL, "Log", 1, DO(OPEN)},
    {"Look", {0}, KEYS_INDEX, "details", NULL, NULL, 0, VIEW(details_view)},
    {"Look", {'l'}, KEYS_INDEX, "log", "Follow the job's log", "Log", 3, VIEW(log_view)},
    {"Look", {'o'}, KEYS_INDEX, "documents", "Show the newest rows and raw documents", "Rows", 6, VIEW(documents_view)},
    {"Look", {0}, KEYS_INDEX, "rows", NULL, NULL, 0, VIEW(documents_view)},
    {"Look", {'d'}, KEYS_TABLE, "pane", "Show or hide the details pane", NULL, 0, DO(PANE)},
    {"Look", {'c'}, KEYS_INDEX, "copy", "Copy the name, error or statement", "Copy", 8, DO(COPY)},
    {"Look", {'c'}, KEYS_REPORT, NULL, NULL, "Copy as Markdown", 1, DO(COPY)},
    {"Look", {'-'}, KEYS_PERIOD, NULL, "Show a longer time, up to a week", "Longer", 1, DO(LONGER)},
    {"Look", {'+'}, KEYS_PERIOD, NULL, "Show a shorter time", "Shorter", 1, DO(SHORTER)},

    {"Choose", {'/'}, KEYS_FILTER, NULL, "Filter the indices; elsewhere, search", "Filter", 1, DO(FILTER)},
    {"Choose", {'/'}, KEYS_SEARCH, NULL, NULL, "Search", 2, DO(SEARCH)},
    {"Choose", {'n'}, KEYS_SEARCH, NULL, "Go to the next match", NULL, 0, DO(SEARCH_NEXT)},
    {"Choose", {'N'}, KEYS_SEARCH, NULL, "Go to the previous match", NULL, 0, DO(SEARCH_PREVIOUS)},
    {"Choose", {PRESS_F4}, KEYS_ANYWHERE, "filter", "Filter the indices, from any view", NULL, 0, DO(FILTER)},
    {"Choose", {'!'}, KEYS_FILTER, "attention", "Show only what needs attention", "Attention", 6, DO(ATTENTION)},
    {"Choose", {'W'}, KEYS_ANYWHERE, "banner", "Show which indices a banner is about", NULL, 0, DO(BANNER)},
    {"Choose", {'='}, KEYS_TABLE, "group", "Group by cause, data source or table", "Group", 5, DO(GROUP)},
    {"Choose", {' '}, KEYS_TABLE, NULL, "Mark or unmark the row or group", "Mark", 5, DO(MARK)},
    {"Choose", {'*'}, KEYS_TABLE, NULL, "Mark every row shown", "All", 6, DO(MARK_ALL)},
    {"Choose", {'U'}, KEYS_TABLE, NULL, "Unmark all", NULL, 0, DO(UNMARK_ALL)},
    {"Choose", {'C'}, KEYS_TABLE, "columns", "Choose the columns", "Columns", 9, DO(COLUMNS)},
    {"Choose", {PRESS_F6}, KEYS_TABLE, "sort", "Choose the column to sort by", "Sort", 8, DO(SORT_MENU)},
    {"Choose", {'<'}, KEYS_TABLE, NULL, "Sort by the previous column", NULL, 0, DO(SORT_PREVIOUS)},
    {"Choose", {'>'}, KEYS_TABLE, NULL, "Sort by the next column", NULL, 0, DO(SORT_NEXT)},
    {"Choose", {'I'}, KEYS_TABLE, NULL, "Invert the order", NULL, 0, DO(SORT_INVERT)},

    {"Views", {'1'}, KEYS_ANYWHERE, "indices", "Indices: the table", NULL, 0, VIEW(indices_view)},
    {"Views", {'2'}, KEYS_ANYWHERE, "events", "Events: what was seen and done", NULL, 0, VIEW(events_view)},
    {"Views", {'3'}, KEYS_ANYWHERE, "runs", "Runs: confirmed operations", NULL, 0, VIEW(runs_view)},
    {"Views", {'4'}, KEYS_ANYWHERE, "jobs", "Jobs: this machine's jobs", NULL, 0, VIEW(jobs_view)},
    {"Views", {'5'}, KEYS_ANYWHERE, "plugins", "Plugins", NULL, 0, VIEW(plugins_view)},
    {"Views", {'6'}, KEYS_ANYWHERE, "timeline", "Timeline: each index over time", NULL, 0, VIEW(timeline_view)},
    {"Views", {'H'}, KEYS_ANYWHERE, "report", "Hand-over: the report for the next shift", "Hand-over", 4, VIEW(handover_view)},
    {"Views", {0}, KEYS_ANYWHERE, "handover", NULL, NULL, 0, VIEW(handover_view)},
    {"Views", {PRESS_TAB}, KEYS_ANYWHERE, NULL, "Next view", "Views", 9, DO(NEXT_TAB)},
    {"Views", {PRESS_BACK_TAB}, KEYS_ANYWHERE, NULL, "Previous view", NULL, 0, DO(PREVIOUS_TAB)},

    {"Move", {PRESS_UP, 'k'}, KEYS_ANYWHERE, NULL, "Up a line", NULL, 0, DO(UP)},
    {"Move", {PRESS_DOWN, 'j'}, KEYS_ANYWHERE, NULL, "Down a line", NULL, 0, DO(DOWN)},
    {"Move", {PRESS_PAGE_UP, CTRL_KEY('B')}, KEYS_ANYWHERE, NULL, "Up a page", NULL, 0, DO(PAGE_UP)},
    {"Move", {PRESS_PAGE_DOWN, CTRL_KEY('F')}, KEYS_ANYWHERE, NULL, "Down a page", NULL, 0, DO(PAGE_DOWN)},
    {"Move", {PRESS_HOME, 'g'}, KEYS_ANYWHERE, NULL, "To the top", NULL, 0, DO(FIRST)},
    {"Move", {PRESS_END, 'G'}, KEYS_ANYWHERE, NULL, "To the end; a log then follows", NULL, 0, DO(LAST)},
    {"Move", {PRESS_LEFT}, KEYS_SIDEWAYS, NULL, "Scroll a wide table to the left", NULL, 0, DO(LEFT)},
    {"Move", {PRESS_RIGHT}, KEYS_SIDEWAYS, NULL, "Scroll a wide table to the right", "More columns", 7, DO(RIGHT)},

    {"Program", {':'}, KEYS_ANYWHERE, NULL, "Type a command's name, or Flint SQL", "Command", 3, DO(COMMAND)},
    {"Program", {PRESS_F5, CTRL_KEY('R')}, KEYS_ANYWHERE, "poll", "Poll now", NULL, 0, DO(RELOAD)},
    {"Program", {'R'}, KEYS_PLUGINS, NULL, NULL, "Rescan", 1, DO(RELOAD)},
    {"Program", {'Z'}, KEYS_ANYWHERE, "freeze", "Pause or resume polling", NULL, 0, DO(PAUSE_POLLING)},
    {"Program", {'B'}, KEYS_ANYWHERE, "bell", "Ring on a new critical, or stop", NULL, 0, DO(BELL)},
    {"Program", {'M'}, KEYS_ANYWHERE, "mouse", "Use the mouse, or let it select text", NULL, 0, DO(MOUSE)},
    {"Program", {'T'}, KEYS_ANYWHERE, "theme", "Choose a theme", "Theme", 9, DO(THEME)},
    {"Program", {'P'}, KEYS_ANYWHERE, "profile", "Switch profile", NULL, 0, DO(PROFILE)},
    {"Program", {CTRL_KEY('L')}, KEYS_ANYWHERE, NULL, "Repaint the screen", NULL, 0, DO(REPAINT)},
    {"Program", {CTRL_KEY('Z')}, KEYS_ANYWHERE, NULL, "Suspend to the shell", NULL, 0, DO(SUSPEND)},
    {"Program", {'?', PRESS_F1, 'h'}, KEYS_ANYWHERE, "help", "Show the keys", "Help", 0, VIEW(help_view)},
    {"Program", {PRESS_ESCAPE}, KEYS_ANYWHERE, NULL, "Clear a search, filter or marks; go back", NULL, 0, DO(BACK)},
    {"Program", {'q'}, KEYS_OPENED, NULL, "Close what was opened; else quit", "Back", 0, DO(BACK)},
    {"Program", {'q'}, KEYS_TAB, NULL, NULL, "Quit", 0, DO(QUIT)},
    {"Program", {PRESS_F10}, KEYS_ANYWHERE, "quit", "Quit; jobs and runs go on", NULL, 0, DO(QUIT)},
    {"Program", {CTRL_KEY('C')}, KEYS_ANYWHERE, NULL, "Abandon a typed line; else quit", NULL, 0, DO(INTERRUPT)},
};
/* clang-format on */

static const struct {
    int key;
    const char *name;
} key_names[] = {
    {' ', "Space"},          {PRESS_TAB, "Tab"},        {PRESS_ENTER, "Enter"},
    {PRESS_ESCAPE, "Esc"},   {PRESS_UP, "Up"},          {PRESS_DOWN, "Down"},
    {PRESS_LEFT, "Left"},    {PRESS_RIGHT, "Right"},    {PRESS_HOME, "Home"},
    {PRESS_END, "End"},      {PRESS_F1, "F1"},          {PRESS_F4, "F4"},
    {PRESS_F5, "F5"},        {PRESS_F6, "F6"},          {PRESS_F10, "F10"},
    {PRESS_PAGE_UP, "PgUp"}, {PRESS_PAGE_DOWN, "PgDn"}, {PRESS_BACK_TAB, "Shift-Tab"},
};

static struct binding bindings[COUNT_OF(listed) + MOST_OPERATIONS];
static size_t binding_count;

static bool is_listed(const struct operation *operation)
{
    for (size_t i = 0; i < COUNT_OF(listed); i++)
        if (listed[i].operation == operation)
            return true;
    return false;
}

/* An operation needs no row above: with none, it gets the key, name and summary that core gives it. */
__attribute__((constructor)) static void join_operations(void)
{
    for (size_t i = 0; i < COUNT_OF(listed); i++) {
        for (size_t k = 0; listed[i].action == ACTION_STOP_RUN && operation_at(k); k++) {
            const struct operation *operation = operation_at(k);
            if (operation->is_command && !is_listed(operation))
                bindings[binding_count++] = (struct binding){"Fix",
                                                             {operation->key},
                                                             KEYS_INDEX,
                                                             operation->name,
                                                             operation->key ? operation->summary : NULL,
                                                             operation->key ? operation->name : NULL,
                                                             8,
                                                             DO(OPERATE),
                                                             .operation = operation};
        }
        bindings[binding_count++] = listed[i];
    }
}

const struct binding *bindings_all(size_t *count)
{
    *count = binding_count;
    return bindings;
}

bool binding_works_in(const struct binding *binding, unsigned sets)
{
    return binding->set == KEYS_ANYWHERE || binding->set & sets;
}

const struct binding *binding_of_key(int key, unsigned sets)
{
    for (size_t i = 0; i < binding_count; i++)
        for (size_t k = 0; k < COUNT_OF(bindings[i].keys) && bindings[i].keys[k]; k++)
            if (bindings[i].keys[k] == key && binding_works_in(&bindings[i], sets))
                return &bindings[i];
    return NULL;
}

const struct binding *binding_of_view(const struct view_type *view)
{
    for (size_t i = 0; i < binding_count; i++)
        if (bindings[i].view == view)
            return &bindings[i];
    return NULL;
}

const struct binding *binding_of_command(const char *name)
{
    for (size_t i = 0; name && i < binding_count; i++)
        if (bindings[i].command && strcasecmp(bindings[i].command, name) == 0)
            return &bindings[i];
    return NULL;
}

const struct binding *binding_of_action(enum action action)
{
    for (size_t i = 0; i < binding_count; i++)
        if (bindings[i].action == action)
            return &bindings[i];
    return NULL;
}

const struct binding *binding_of_fix(const char *fix)
{
    const struct binding *binding = binding_of_command(fix);
    if (!binding || binding->action != ACTION_OPERATE)
        return NULL;
    bool shares_key = binding->operation == &operation_pause || binding->operation == &operation_resume;
    return shares_key ? binding_of_action(ACTION_PAUSE_OR_RESUME) : binding;
}

bool binding_operates(const struct binding *binding)
{
    return binding->action == ACTION_OPERATE || binding->action == ACTION_REFRESH_WITH ||
           binding->action == ACTION_PAUSE_OR_RESUME;
}

enum action action_of_key(int key)
{
    const struct binding *binding =
        binding_of_key(key, KEYS_TAB | KEYS_TABLE | KEYS_FILTER | KEYS_INDEX | KEYS_DETAILS);
    return binding ? binding->action : ACTION_NONE;
}

static void add_key(struct key_text *out, int key)
{
    char plain[] = {(char)key, '\0'};
    char control[] = {'^', (char)(key + '@'), '\0'};
    const char *name = key < ' ' ? control : plain;
    for (size_t i = 0; i < COUNT_OF(key_names); i++)
        if (key_names[i].key == key)
            name = key_names[i].name;
    size_t used = strlen(out->text);
    (void)snprintf(out->text + used, sizeof out->text - used, "%s%s", used ? " " : "", name);
}

struct key_text binding_keys_text(const struct binding *binding)
{
    struct key_text out = {""};
    for (size_t k = 0; k < COUNT_OF(binding->keys) && binding->keys[k]; k++)
        add_key(&out, binding->keys[k]);
    return out;
}

struct key_text binding_key_text(const struct binding *binding)
{
    struct key_text out = {""};
    add_key(&out, binding->keys[0]);
    return out;
}

struct key_text action_key_text(enum action action)
{
    return binding_key_text(binding_of_action(action));
}
