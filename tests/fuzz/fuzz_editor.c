/* Keys at a prompt, as UTF-8; a stray byte is a special key, and NUL starts or ends a paste. The line stays
 * whole characters, and Backspace undoes what was typed. ncurses, not flintop, decodes escape sequences. */
#include <locale.h>

#include "tests/fuzz/harness.h"
#include "tui/dashboard/widgets/editor.h"

static void check_undoing(struct editor *editor, struct keypress press)
{
    char *before = xstrdup(editor_text(editor));
    size_t at = editor->at;
    REQUIRE(editor_press(editor, press));
    REQUIRE(editor_press(editor, (struct keypress){.key = PRESS_BACKSPACE}));
    REQUIRE(editor->at == at && text_equal(editor_text(editor), before));
    free(before);
}

static void check_line(const struct editor *editor)
{
    const char *line = editor_text(editor);
    REQUIRE(editor->at <= strlen(line) && fuzz_is_utf8(line) && fuzz_is_utf8(line + editor->at));
}

void fuzz_one(char *text, size_t size)
{
    REQUIRE(setlocale(LC_CTYPE, "C.UTF-8"));
    struct editor editor = {0};
    bool pasted = false;
    for (const char *at = text; at < text + size;) {
        uint32_t code = 0;
        size_t length = *at ? text_decode_utf8(&code, at) : 1;
        if (!length)
            code = PRESS_UP + (unsigned char)*at % (PRESS_OTHER - PRESS_UP + 1);
        at += length ? length : 1;
        pasted ^= code == 0;
        struct keypress press = {.key = (int)code, .pasted = pasted};
        if (code >= ' ' && code < PRESS_UP && code != PRESS_BACKSPACE)
            check_undoing(&editor, press);
        size_t length_before = strlen(editor_text(&editor));
        editor_press(&editor, press);
        REQUIRE(!pasted || strlen(editor_text(&editor)) >= length_before);
        check_line(&editor);
    }
    editor_clear(&editor);
}
