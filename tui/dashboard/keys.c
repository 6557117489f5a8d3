#include "tui/dashboard/keys.h"

#include <stdio.h>
#include <string.h>

#include "core/base/memory.h"

extern const struct view_type events_view, jobs_view, plugins_view, documents_view, help_view;

#define DO(what) .action = ACTION_##what
#define VIEW(which) DO(VIEW), .view = &(which)
#define OPERATE(what) DO(OPERATE), .operation = &operation_##what
#define CTRL_KEY PRESS_CONTROL

/* clang-format off */
static const struct binding bindings[] = {
    {"Fix", {'r'}, KEYS_INDEX, "Recover: start the job again", "Recover", 1, OPERATE(recover)},
    {"Fix", {'f'}, KEYS_INDEX, "Refresh once", "Refresh", 1, OPERATE(refresh)},
    {"Fix", {'F'}, KEYS_INDEX, "Refresh with a chosen plugin", "Plugin", 8, DO(REFRESH_WITH)},
    {"Fix", {'p'}, KEYS_INDEX, "Pause or resume auto refresh", "Pause", 4, OPERATE(pause)},
    {"Fix", {'x'}, KEYS_INDEX, "Repair: do what the condition calls for", "Repair", 2, OPERATE(repair)},
    {"Fix", {'D'}, KEYS_INDEX, "Drop: stop using the index, keep its rows", "Drop", 7, OPERATE(drop)},
    {"Fix", {'V'}, KEYS_INDEX, "Vacuum: delete a dropped index for good", "Vacuum", 7, OPERATE(vacuum)},
    {"Fix", {'a'}, KEYS_INDEX, "Ack: silence a known problem for a while", "Ack", 6, OPERATE(ack)},
    {"Fix", {'s'}, KEYS_RUN, "Stop the selected run", "Stop", 1, DO(STOP_RUN)},
    {"Fix", {'R'}, KEYS_RUN, "Retry what the run did not get done", "Retry", 1, DO(RETRY_RUN)},
    {"Fix", {':'}, KEYS_ANYWHERE, "Type Flint SQL", "SQL", 5, DO(STATEMENT)},

    {"Look", {PRESS_ENTER}, KEYS_DETAILS, "Open the selected row", "Details", 2, DO(OPEN)},
    {"Look", {PRESS_ENTER}, KEYS_JOBS, "Follow the selected job's log", "Log", 2, DO(OPEN)},
    {"Look", {'l'}, KEYS_INDEX, "Follow the job's log", "Log", 6, VIEW(log_view)},
    {"Look", {'o'}, KEYS_INDEX, "Show the raw documents", "Raw", 8, VIEW(documents_view)},
    {"Look", {'d'}, KEYS_TABLE, "Show or hide the details pane", NULL, 0, DO(PANE)},
    {"Look", {'c'}, KEYS_INDEX, "Copy the name, error or statement", "Copy", 8, DO(COPY)},

    {"Choose", {'/', PRESS_F4}, KEYS_TABLE, "Filter by text or field", "Filter", 1, DO(FILTER)},
    {"Choose", {'/', PRESS_F4}, KEYS_ANYWHERE, "Go to the table and filter it", NULL, 0, DO(FILTER)},
    {"Choose", {'!'}, KEYS_TABLE, "Show only what needs attention", "Attention", 5, DO(ATTENTION)},
    {"Choose", {' '}, KEYS_TABLE, "Mark or unmark the row", "Mark", 4, DO(MARK)},
    {"Choose", {'*'}, KEYS_TABLE, "Mark every row shown", "All", 6, DO(MARK_ALL)},
    {"Choose", {'U'}, KEYS_TABLE, "Unmark all", NULL, 0, DO(UNMARK_ALL)},
    {"Choose", {PRESS_F6}, KEYS_TABLE, "Choose the column to sort by", "Sort", 8, DO(SORT_MENU)},
    {"Choose", {'<'}, KEYS_TABLE, "Sort by the previous column", NULL, 0, DO(SORT_PREVIOUS)},
    {"Choose", {'>'}, KEYS_TABLE, "Sort by the next column", NULL, 0, DO(SORT_NEXT)},
    {"Choose", {'I'}, KEYS_TABLE, "Invert the order", NULL, 0, DO(SORT_INVERT)},

    {"Move", {PRESS_UP, 'k'}, KEYS_ANYWHERE, "Up a line", NULL, 0, DO(UP)},
    {"Move", {PRESS_DOWN, 'j'}, KEYS_ANYWHERE, "Down a line", NULL, 0, DO(DOWN)},
    {"Move", {PRESS_PAGE_UP, CTRL_KEY('B')}, KEYS_ANYWHERE, "Up a page", NULL, 0, DO(PAGE_UP)},
    {"Move", {PRESS_PAGE_DOWN, CTRL_KEY('F')}, KEYS_ANYWHERE, "Down a page", NULL, 0, DO(PAGE_DOWN)},
    {"Move", {PRESS_HOME, 'g'}, KEYS_ANYWHERE, "To the top", NULL, 0, DO(FIRST)},
    {"Move", {PRESS_END, 'G'}, KEYS_ANYWHERE, "To the end; a log then follows", NULL, 0, DO(LAST)},
    {"Move", {PRESS_LEFT}, KEYS_SIDEWAYS, "Scroll a result to the left", NULL, 0, DO(LEFT)},
    {"Move", {PRESS_RIGHT}, KEYS_SIDEWAYS, "Scroll a result to the right", "More columns", 1, DO(RIGHT)},
    {"Move", {PRESS_TAB}, KEYS_ANYWHERE, "Next view", "Views", 9, DO(NEXT_TAB)},
    {"Move", {PRESS_BACK_TAB}, KEYS_ANYWHERE, "Previous view", NULL, 0, DO(PREVIOUS_TAB)},
    {"Move", {'1'}, KEYS_ANYWHERE, "Indices: the table", NULL, 0, VIEW(indices_view)},
    {"Move", {'2'}, KEYS_ANYWHERE, "Events: what was seen and done", NULL, 0, VIEW(events_view)},
    {"Move", {'3'}, KEYS_ANYWHERE, "Runs: confirmed operations", NULL, 0, VIEW(runs_view)},
    {"Move", {'4'}, KEYS_ANYWHERE, "Jobs: this machine's jobs", NULL, 0, VIEW(jobs_view)},
    {"Move", {'5'}, KEYS_ANYWHERE, "Plugins", NULL, 0, VIEW(plugins_view)},

    {"Program", {PRESS_F5, CTRL_KEY('R')}, KEYS_ANYWHERE, "Poll now", NULL, 0, DO(RELOAD)},
    {"Program", {'R', PRESS_F5, CTRL_KEY('R')}, KEYS_PLUGINS, "Look for plugins again", "Rescan", 1, DO(RELOAD)},
    {"Program", {'Z'}, KEYS_ANYWHERE, "Pause or resume polling", NULL, 0, DO(PAUSE_POLLING)},
    {"Program", {'B'}, KEYS_ANYWHERE, "Ring on a new critical, or stop", NULL, 0, DO(BELL)},
    {"Program", {'T'}, KEYS_ANYWHERE, "Choose a theme", "Theme", 9, DO(THEME)},
    {"Program", {'P'}, KEYS_ANYWHERE, "Switch profile", NULL, 0, DO(PROFILE)},
    {"Program", {CTRL_KEY('L')}, KEYS_ANYWHERE, "Repaint the screen", NULL, 0, DO(REPAINT)},
    {"Program", {CTRL_KEY('Z')}, KEYS_ANYWHERE, "Suspend to the shell", NULL, 0, DO(SUSPEND)},
    {"Program", {'?', PRESS_F1, 'h'}, KEYS_ANYWHERE, "Show the keys", "Help", 0, VIEW(help_view)},
    {"Program", {PRESS_ESCAPE}, KEYS_ANYWHERE, "Go back; clear filter, then marks", NULL, 0, DO(BACK)},
    {"Program", {'q'}, KEYS_OPENED, "Close what was opened", "Back", 0, DO(BACK)},
    {"Program", {'q'}, KEYS_TAB, "Quit; jobs and runs go on", "Quit", 0, DO(QUIT)},
    {"Program", {PRESS_F10}, KEYS_ANYWHERE, "Quit from any view", NULL, 0, DO(QUIT)},
    {"Program", {CTRL_KEY('C')}, KEYS_ANYWHERE, "Abandon a typed line; else quit", NULL, 0, DO(INTERRUPT)},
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

const struct binding *bindings_all(size_t *count)
{
    *count = COUNT_OF(bindings);
    return bindings;
}

bool binding_works_in(const struct binding *binding, unsigned sets)
{
    return binding->set == KEYS_ANYWHERE || binding->set & sets;
}

const struct binding *binding_of_key(int key, unsigned sets)
{
    for (size_t i = 0; i < COUNT_OF(bindings); i++)
        for (size_t k = 0; k < COUNT_OF(bindings[i].keys) && bindings[i].keys[k]; k++)
            if (bindings[i].keys[k] == key && binding_works_in(&bindings[i], sets))
                return &bindings[i];
    return NULL;
}

const struct binding *binding_of_view(const struct view_type *view)
{
    for (size_t i = 0; i < COUNT_OF(bindings); i++)
        if (bindings[i].view == view)
            return &bindings[i];
    return NULL;
}

const struct binding *binding_of_fix(const char *fix)
{
    const struct operation *operation = operation_find(fix);
    if (!operation)
        return NULL;
    for (size_t i = 0; i < COUNT_OF(bindings); i++)
        if (bindings[i].action == ACTION_OPERATE &&
            bindings[i].operation == (operation == &operation_resume ? &operation_pause : operation))
            return &bindings[i];
    return NULL;
}

enum action action_of_key(int key)
{
    const struct binding *binding = binding_of_key(key, KEYS_TAB | KEYS_TABLE | KEYS_INDEX | KEYS_DETAILS);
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
    for (size_t i = 0; i < COUNT_OF(bindings); i++)
        if (bindings[i].action == action)
            return binding_key_text(&bindings[i]);
    return (struct key_text){""};
}
