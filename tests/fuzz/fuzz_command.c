/* Splitting a command line, which is never run; and picking the cause from a command's output. */
#include "core/base/command.h"
#include "core/base/command_line.h"
#include "core/base/root_cause.h"
#include "tests/fuzz/harness.h"

void fuzz_one(char *text, size_t size)
{
    static const struct placeholder filling = {"{index}", "a 'b' {index}"};
    struct text_list words = {0};
    REQUIRE(command_line_split(&words, text, &filling, 1, NULL) == 0 || words.count == 0);
    text_list_free(&words);

    struct text_list arguments = {0};
    REQUIRE(command_split(&arguments, text, NULL) < 0 || arguments.count > 0);
    text_list_free(&arguments);

    /* Where a read happens to end must not matter. */
    struct root_cause whole = {0}, halves = {0};
    root_cause_feed(&whole, text, size);
    root_cause_feed(&halves, text, size / 2);
    root_cause_feed(&halves, text + size / 2, size - size / 2);
    REQUIRE(text_equal(root_cause_finish(&whole), root_cause_finish(&halves)));
}
