#include "tui/dashboard/state/typing.h"

#include <string.h>

#include "core/base/clock.h"
#include "tui/dashboard/keys.h"

#define TYPING_OVER_MS (10 * SECOND_MS)
/* Commands further apart than this are not the letters of one word. */
#define WORD_GAP_MS (3 * SECOND_MS)
#define QUICKEST_LETTER_MS 500
#define SLOWEST_LETTER_MS 1500

static bool is_one_of(int key, const char *keys)
{
    return key > 0 && key < PRESS_BACKSPACE && strchr(keys, key);
}

static bool is_printable(int key)
{
    return key >= ' ' && key != PRESS_BACKSPACE && key < PRESS_UP;
}

static bool is_letter(int key)
{
    return (key >= 'a' && key <= 'z') || (key >= 'A' && key <= 'Z');
}

/* Nobody presses these in the middle of a word. */
static bool ends_typing(int key)
{
    return key == PRESS_ESCAPE || key == PRESS_CONTROL('C') || key == PRESS_UP || key == PRESS_DOWN ||
           key == PRESS_PAGE_UP || key == PRESS_PAGE_DOWN;
}

/* Returns whether the last commands look like a word, as "dry" does. Moving with j, k, g or G does not count,
 * nor does an o that comes first: operators often press those just before an operation's key. */
static bool note_command(struct typing *typing, int key)
{
    bool spelt = false;
    if (!is_letter(key) || key == 'q') {
        typing->in_word = false;
    } else if (!is_one_of(key, "jkgG") && (key != 'o' || typing->after_letter)) {
        spelt = typing->in_word;
        typing->in_word = true;
    }
    typing->after_letter = is_letter(key) && key != 'q';
    return spelt;
}

void typing_note(struct typing *typing, int key, enum key_use use, int64_t now_ms)
{
    bool under_way = typing_is_under_way(typing, now_ms);
    typing->gap_ms = now_ms - typing->last_ms;
    typing->last_ms = now_ms;
    if (use != KEY_USE_COMMAND || typing->gap_ms > WORD_GAP_MS)
        typing->in_word = typing->after_letter = false;
    if (use == KEY_USE_COMMAND)
        under_way |= note_command(typing, key);
    else if (use == KEY_USE_NONE)
        under_way |= is_printable(key) && key != ' ';
    typing->until_ms = under_way && !ends_typing(key) ? now_ms + TYPING_OVER_MS : 0;
}

bool typing_is_under_way(const struct typing *typing, int64_t now_ms)
{
    return now_ms < typing->until_ms;
}

int64_t typing_next_letter_ms(const struct typing *typing)
{
    int64_t expected_ms = 2 * typing->gap_ms;
    /* A longer gap was spent reading, and says nothing of the typist's pace. */
    if (typing->gap_ms > SLOWEST_LETTER_MS || expected_ms < QUICKEST_LETTER_MS)
        return QUICKEST_LETTER_MS;
    return expected_ms < SLOWEST_LETTER_MS ? expected_ms : SLOWEST_LETTER_MS;
}

enum after_yes typing_after_yes(int key, bool after_unsure)
{
    /* An operator moves on to the next row and its plan, or quits; but "pyjamas" begins the same way. */
    if (is_one_of(key, "jkq"))
        return after_unsure ? AFTER_YES_COMMAND : AFTER_YES_UNSURE;
    if (after_unsure && is_one_of(key, "rfpx"))
        return AFTER_YES_COMMAND;
    if (is_letter(key) || key == ' ' || key == PRESS_BACKSPACE)
        return AFTER_YES_WORD;
    return is_printable(key) && action_of_key(key) == ACTION_NONE ? AFTER_YES_WORD : AFTER_YES_COMMAND;
}
