/* Tells commands from ordinary typing. Letters are commands here, so a word such as "very" holds both the key
 * that asks for a plan and the key that confirms it. What comes before a plan's key, and what comes after
 * `y`, gives the word away. Times are from the steady clock. */
#ifndef FLINTOP_TUI_DASHBOARD_STATE_TYPING_H
#define FLINTOP_TUI_DASHBOARD_STATE_TYPING_H

#include <stdbool.h>
#include <stdint.h>

/* What a key meant where it was pressed. */
enum key_use {
    KEY_USE_COMMAND,
    KEY_USE_REPLY, /* text for a prompt, or an answer to a dialog */
    KEY_USE_NONE,
};

/* Start from {0}. */
struct typing {
    int64_t until_ms;        /* when the typing that was seen counts as over */
    int64_t last_ms, gap_ms; /* of the last key, and between it and the one before */
    bool after_letter;       /* the last key was a letter and a command */
    bool in_word;            /* the last commands could be the start of a word */
};

/* To be told of every key that is not pasted, before it is acted on. */
void typing_note(struct typing *typing, int key, enum key_use use, int64_t now_ms);
bool typing_is_under_way(const struct typing *typing, int64_t now_ms);

/* How long the next letter would take, if the last key were part of a word. */
int64_t typing_next_letter_ms(const struct typing *typing);

enum after_yes {
    AFTER_YES_COMMAND,
    AFTER_YES_WORD,
    AFTER_YES_UNSURE, /* the key after it will tell */
};

/* What a key that closely follows `y` is part of. `after_unsure`: it follows a key that could not tell. */
enum after_yes typing_after_yes(int key, bool after_unsure);

#endif
