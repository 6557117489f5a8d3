/* Three lines: a type, a pattern for times or nothing, and a value. What is read must survive being written.
 */
#include "core/model/type.h"
#include "lib/values/calendar.h"
#include "lib/values/value.h"
#include "tests/fuzz/harness.h"

static void check_value(const struct flintop_type *type, const char *pattern, struct slice text)
{
    const struct time_style style = {pattern, pattern, pattern, 0, false}, iso = {0};
    struct arena arena = {0};
    struct buffer printed = {0};
    struct value first = {0}, second = {0};
    if (!value_parse(&first, type, text, &style, &arena) && first.present) {
        value_print(&printed, &first, type, &style);
        printed.length = 0;
        value_print(&printed, &first, type, &iso);
        REQUIRE(!value_parse(&second, type, buffer_slice(&printed), &iso, &arena));
        REQUIRE(second.present && value_compare(&first, &second, type) == 0);
    }
    buffer_free(&printed);
    arena_free(&arena);
}

void fuzz_one(char *text, size_t size)
{
    struct flintop_type type;
    if (type_parse(&type, "c", fuzz_take_line(&text, &size), NULL) < 0)
        return;
    const char *pattern = text_or(fuzz_take_line(&text, &size), NULL);
    /* Without the NUL after it, so that reading past the end is seen. */
    char *value = xmalloc(size ? size : 1);
    memcpy(value, text, size);
    if (value_is_scalar(&type) && (!pattern || !calendar_check_pattern(pattern).length))
        check_value(&type, pattern, (struct slice){value, size});
    free(value);
    type_clear(&type);
}
