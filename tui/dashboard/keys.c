#include "tui/dashboard/keys.h"

#include <stdio.h>
#include <string.h>

#include "core/operation/operation.h"

#define IN(view) (1U << VIEW_##view)
#define ON_INDEX (IN(INDICES) | IN(DETAILS) | IN(DOCUMENTS))
#define ON_RUN (IN(RUNS) | IN(RUN))
#define ON_LISTS (IN(INDICES) | IN(EVENTS) | IN(RUNS))
#define ON_TABS ((1U << TAB_COUNT) - 1)
#define ANYWHERE ((1U << VIEW_COUNT) - 1)
#define ON_TOP (ANYWHERE & ~ON_TABS)
#define CTRL_KEY PRESS_CONTROL

/* clang-format off */
static const struct binding bindings[] = {
    {"Fix", {'r'}, ACTION_RECOVER, ON_INDEX, "Recover: start the job again", "Recover", 1, true},
    {"Fix", {'f'}, ACTION_REFRESH, ON_INDEX, "Refresh once", "Refresh", 1, true},
    {"Fix", {'F'}, ACTION_REFRESH_WITH, ON_INDEX, "Refresh with a chosen plugin", "Plugin", 8, true},
    {"Fix", {'p'}, ACTION_PAUSE_OR_RESUME, ON_INDEX, "Pause or resume auto refresh", "Pause", 4, true},
    {"Fix", {'x'}, ACTION_REPAIR, ON_INDEX, "Repair: do what the condition calls for", "Repair", 2, true},
    {"Fix", {'D'}, ACTION_DROP, ON_INDEX, "Drop: stop using the index, keep its rows", "Drop", 7, true},
    {"Fix", {'V'}, ACTION_VACUUM, ON_INDEX, "Vacuum: delete a dropped index for good", "Vacuum", 7, true},
    {"Fix", {'a'}, ACTION_ACK, ON_INDEX, "Ack: silence a known problem for a while", "Ack", 6, true},
    {"Fix", {'s'}, ACTION_STOP_RUN, ON_RUN, "Stop the selected run", "Stop", 1, false},
    {"Fix", {'R'}, ACTION_RETRY_RUN, ON_RUN, "Retry what the run did not get done", "Retry", 1, true},
    {"Fix", {':'}, ACTION_STATEMENT, ANYWHERE, "Type Flint SQL", "SQL", 5, false},

    {"Look", {PRESS_ENTER}, ACTION_OPEN, ON_LISTS, "Open the selected row", "Details", 2, false},
    {"Look", {PRESS_ENTER}, ACTION_OPEN, IN(JOBS), "Follow the selected job's log", "Log", 2, false},
    {"Look", {'l'}, ACTION_LOG, ON_INDEX, "Follow the job's log", "Log", 6, false},
    {"Look", {'o'}, ACTION_DOCUMENTS, IN(INDICES) | IN(DETAILS), "Show the raw documents", "Raw", 8, false},
    {"Look", {'d'}, ACTION_PANE, IN(INDICES), "Show or hide the details pane", NULL, 0, false},
    {"Look", {'c'}, ACTION_COPY, ON_INDEX, "Copy the name, error or statement", "Copy", 8, false},

    {"Choose", {'/', PRESS_F4}, ACTION_FILTER, IN(INDICES), "Filter by text or field", "Filter", 1, false},
    {"Choose", {'/', PRESS_F4}, ACTION_FILTER, ANYWHERE & ~IN(INDICES), "Go to the table and filter it", NULL, 0,
     false},
    {"Choose", {'!'}, ACTION_ATTENTION, IN(INDICES), "Show only what needs attention", "Attention", 5, false},
    {"Choose", {' '}, ACTION_MARK, IN(INDICES), "Mark or unmark the row", "Mark", 4, false},
    {"Choose", {'*'}, ACTION_MARK_ALL, IN(INDICES), "Mark every row shown", "All", 6, false},
    {"Choose", {'U'}, ACTION_UNMARK_ALL, IN(INDICES), "Unmark all", NULL, 0, false},
    {"Choose", {PRESS_F6}, ACTION_SORT_MENU, IN(INDICES), "Choose the column to sort by", "Sort", 8, false},
    {"Choose", {'<'}, ACTION_SORT_PREVIOUS, IN(INDICES), "Sort by the previous column", NULL, 0, false},
    {"Choose", {'>'}, ACTION_SORT_NEXT, IN(INDICES), "Sort by the next column", NULL, 0, false},
    {"Choose", {'I'}, ACTION_SORT_INVERT, IN(INDICES), "Invert the order", NULL, 0, false},

    {"Move", {PRESS_UP, 'k'}, ACTION_UP, ANYWHERE, "Up a line", NULL, 0, false},
    {"Move", {PRESS_DOWN, 'j'}, ACTION_DOWN, ANYWHERE, "Down a line", NULL, 0, false},
    {"Move", {PRESS_PAGE_UP, CTRL_KEY('B')}, ACTION_PAGE_UP, ANYWHERE, "Up a page", NULL, 0, false},
    {"Move", {PRESS_PAGE_DOWN, CTRL_KEY('F')}, ACTION_PAGE_DOWN, ANYWHERE, "Down a page", NULL, 0, false},
    {"Move", {PRESS_HOME, 'g'}, ACTION_FIRST, ANYWHERE, "To the top", NULL, 0, false},
    {"Move", {PRESS_END, 'G'}, ACTION_LAST, ANYWHERE, "To the end; a log then follows", NULL, 0, false},
    {"Move", {PRESS_LEFT}, ACTION_LEFT, IN(RESULT), "Scroll a result to the left", NULL, 0, false},
    {"Move", {PRESS_RIGHT}, ACTION_RIGHT, IN(RESULT), "Scroll a result to the right", "More columns", 1, false},
    {"Move", {PRESS_TAB}, ACTION_NEXT_TAB, ANYWHERE, "Next view", "Views", 9, false},
    {"Move", {PRESS_BACK_TAB}, ACTION_PREVIOUS_TAB, ANYWHERE, "Previous view", NULL, 0, false},
    {"Move", {'1', '2', '3', '4', '5'}, ACTION_TAB, ANYWHERE, "Indices, events, runs, jobs, plugins", NULL, 0,
     false},

    {"Program", {PRESS_F5, CTRL_KEY('R')}, ACTION_RELOAD, ANYWHERE & ~IN(PLUGINS), "Poll now", NULL, 0, false},
    {"Program", {'R', PRESS_F5, CTRL_KEY('R')}, ACTION_RELOAD, IN(PLUGINS), "Look for plugins again", "Rescan",
     1, false},
    {"Program", {'Z'}, ACTION_PAUSE_POLLING, ANYWHERE, "Pause or resume polling", NULL, 0, false},
    {"Program", {'B'}, ACTION_BELL, ANYWHERE, "Ring on a new critical, or stop", NULL, 0, false},
    {"Program", {'T'}, ACTION_THEME, ANYWHERE, "Choose a theme", "Theme", 9, false},
    {"Program", {'P'}, ACTION_PROFILE, ANYWHERE, "Switch profile", NULL, 0, false},
    {"Program", {CTRL_KEY('L')}, ACTION_REPAINT, ANYWHERE, "Repaint the screen", NULL, 0, false},
    {"Program", {CTRL_KEY('Z')}, ACTION_SUSPEND, ANYWHERE, "Suspend to the shell", NULL, 0, false},
    {"Program", {'?', PRESS_F1, 'h'}, ACTION_HELP, ANYWHERE & ~IN(HELP), "Show the keys", "Help", 0, false},
    {"Program", {PRESS_ESCAPE}, ACTION_BACK, ANYWHERE, "Go back; clear filter, then marks", NULL, 0, false},
    {"Program", {'q'}, ACTION_CLOSE, ON_TOP, "Close what was opened", "Back", 0, false},
    {"Program", {'q'}, ACTION_QUIT, ON_TABS, "Quit; jobs and runs go on", "Quit", 0, false},
    {"Program", {PRESS_F10}, ACTION_QUIT, ANYWHERE, "Quit from any view", NULL, 0, false},
    {"Program", {CTRL_KEY('C')}, ACTION_INTERRUPT, ANYWHERE, "Abandon a typed line; else quit", NULL, 0, false},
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

static const enum action operation_actions[OPERATION_COUNT] = {
    [OPERATION_REFRESH] = ACTION_REFRESH,       [OPERATION_RECOVER] = ACTION_RECOVER,
    [OPERATION_PAUSE] = ACTION_PAUSE_OR_RESUME, [OPERATION_RESUME] = ACTION_PAUSE_OR_RESUME,
    [OPERATION_REPAIR] = ACTION_REPAIR,         [OPERATION_DROP] = ACTION_DROP,
    [OPERATION_VACUUM] = ACTION_VACUUM,         [OPERATION_ACK] = ACTION_ACK,
};

const struct binding *bindings_all(size_t *count)
{
    *count = COUNT_OF(bindings);
    return bindings;
}

bool binding_works_in(const struct binding *binding, enum view_id view)
{
    return (binding->views & 1U << view) != 0;
}

enum action action_of_key(int key, enum view_id view)
{
    for (size_t i = 0; i < COUNT_OF(bindings); i++)
        for (size_t k = 0; k < COUNT_OF(bindings[i].keys) && bindings[i].keys[k]; k++)
            if (bindings[i].keys[k] == key && binding_works_in(&bindings[i], view))
                return bindings[i].action;
    return ACTION_NONE;
}

enum action action_of_fix(const char *fix)
{
    enum operation operation = OPERATION_COUNT;
    return fix && operation_parse(&operation, fix) ? operation_actions[operation] : ACTION_NONE;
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
