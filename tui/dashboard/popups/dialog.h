/* Shows what is about to be done, and asks. Keys typed before the question is on the screen are discarded,
 * and ordinary typing never confirms: see typing.h. */
#ifndef FLINTOP_TUI_DASHBOARD_POPUPS_DIALOG_H
#define FLINTOP_TUI_DASHBOARD_POPUPS_DIALOG_H

#include "tui/dashboard/popups/targets.h"

/* Takes the targets, of which there must be some. */
void dialog_plan(struct app *app, struct targets targets);
/* For what needs no plan. `confirm` is given a copy of `subject`. */
void dialog_ask(struct app *app, struct cluster *cluster, const char *title, const char *text,
                void (*confirm)(struct app *app, struct cluster *cluster, const char *subject),
                const char *subject);
void dialog_free(struct dialog *dialog);

/* Whether the key is one that an operator who is looking at the dialog might press. */
bool dialog_expects(const struct dialog *dialog, int key);
/* Whether its question has been painted. */
bool dialog_was_seen(const struct dialog *dialog);
void dialog_press(struct app *app, struct keypress press);
/* Plans again when the reason for a refusal has passed. Returns when to call again, by the steady clock. */
int64_t dialog_tick(struct app *app);
void dialog_draw(struct app *app, struct area screen);

/* A `y` does not confirm at once, since it may turn out to begin a word. While it waits, this gives the
 * steady time at which it stands. Otherwise, and for NULL, it gives 0. */
int64_t dialog_yes_stands_ms(const struct dialog *dialog);
/* Takes a key that came during that wait, unless it shows that the `y` was meant: then it returns false. */
bool dialog_press_after_yes(struct app *app, struct keypress press);
/* Returns a key that came during the wait and is still to be acted on, or 0. */
int dialog_confirm(struct app *app);

#endif
