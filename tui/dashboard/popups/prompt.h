/* A line typed at the bottom of the screen. */
#ifndef FLINTOP_TUI_DASHBOARD_POPUPS_PROMPT_H
#define FLINTOP_TUI_DASHBOARD_POPUPS_PROMPT_H

#include "tui/dashboard/state/app.h"

/* All but `label`, `hint` and `submit` may be NULL. */
struct prompt_type {
    const char *label, *hint;
    /* The prompt is closed by then; failing opens it again, with the error above it. */
    int (*submit)(struct app *app, const char *text, struct error *err);
    /* After each edit. */
    int (*change)(struct app *app, const char *text, struct error *err);
    void (*cancel)(struct app *app);
    /* Adds the words that begin with `start`. */
    void (*complete)(struct text_list *words, const struct app *app, const char *start);
    bool has_history; /* its lines are kept in the state folder */
};

void prompt_load_history(struct app *app);
void prompt_open(struct app *app, const struct prompt_type *type, const char *text);
void prompt_free(struct prompt *prompt);
void prompt_press(struct app *app, struct keypress press);
/* Takes its lines from the bottom of `area`. */
void prompt_draw(struct app *app, struct area *area);

#endif
