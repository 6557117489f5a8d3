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
    /* Adds the words that could replace `start`, which follows `before` in the line. */
    void (*complete)(struct text_list *words, struct app *app, const char *before, const char *start);
    bool has_history; /* its lines are kept in the state folder */
};

void prompt_load_history(struct app *app);
/* With several clusters it shows the label of `cluster`, unless that is NULL. */
void prompt_open(struct app *app, const struct prompt_type *type, const struct cluster *cluster,
                 const char *text);
/* As if this had been typed in it, and then Enter. */
void prompt_answer(struct app *app, const char *text);
void prompt_free(struct prompt *prompt);
void prompt_press(struct app *app, struct keypress press);
/* Takes its lines from the bottom of `area`. */
void prompt_draw(struct app *app, struct area *area);

#endif
