/* Shows what is about to be done, and asks. Keys typed before the question is on the screen are discarded,
 * and ordinary typing never confirms: see typing.h. */
#ifndef FLINTOP_TUI_DASHBOARD_CHROME_DIALOG_H
#define FLINTOP_TUI_DASHBOARD_CHROME_DIALOG_H

#include "core/run/batch.h"
#include "tui/dashboard/actions/targets.h"
#include "tui/dashboard/widgets/editor.h"
#include "tui/dashboard/widgets/page.h"

#define DIALOG_FORCE_KEY '!'
#define DIALOG_COPY_KEY 'c'
/* No text holds it, so it confirms at once, whatever came before. */
#define DIALOG_SURE_KEY PRESS_CONTROL('Y')

struct app;

enum dialog_phase {
    DIALOG_PLANNING,
    DIALOG_ASKING,
    DIALOG_ANSWERED, /* `y` was pressed, and may yet turn out to begin a word */
    DIALOG_REFUSED,
};

struct dialog {
    enum dialog_phase phase;
    char *title;
    struct page text;
    bool seen;    /* this phase has been painted */
    char *phrase; /* to be typed; NULL when `y` is enough */
    struct editor typed;
    bool mistyped;
    bool amid_typing;  /* it may have been opened by a letter of some word */
    int64_t accept_ms; /* steady; when DIALOG_ANSWERED ends */
    int key_after_yes; /* waits to be acted on until then; or 0 */
    void (*confirm)(struct app *app);

    /* Of a plan */
    const _Atomic size_t *planned; /* lent by the task, while planning */
    size_t target_count;
    bool for_statement;
    /* The operator expects to type a name. If the plan is refused instead, that name must not be taken for
     * keys. */
    bool expects_typing;
    struct targets targets;
    struct batch batch;
    bool force_helps;
    int64_t ready_ms; /* when the first refusal lapses, or 0 */
};

/* Takes the targets, of which there must be some. */
void dialog_plan(struct app *app, struct targets targets);
/* For what needs no plan. */
void dialog_ask(struct app *app, const char *title, const char *text, void (*confirm)(struct app *app));
void dialog_clear(struct dialog *dialog);

/* Whether the key is one that an operator who is looking at the dialog might press. */
bool dialog_expects(const struct dialog *dialog, int key);
/* Whether DIALOG_SURE_KEY alone confirms it. */
bool dialog_needs_sure_key(const struct dialog *dialog);
void dialog_press(struct app *app, struct keypress press);
/* The two ends of DIALOG_ANSWERED. */
void dialog_confirm(struct app *app);
void dialog_withdraw(struct app *app);
/* Plans again when a refusal has lapsed. */
void dialog_tick(struct app *app);

/* Lends what a refusal says to run on Spark, or NULL. */
const char *dialog_spark_statement(const struct dialog *dialog);
/* Whether its text needed scrolling when it was last drawn. */
bool dialog_overflows(const struct dialog *dialog);
void dialog_draw(struct app *app, struct area screen);

#endif
