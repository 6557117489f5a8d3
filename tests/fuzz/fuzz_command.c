/* Splitting a command line, which is never run; and picking the cause from a command's output. */
#include "command/root_cause.h"
#include "command/words.h"
#include "core/config/command.h"
#include "tests/fuzz/harness.h"

void fuzz_one(char *text, size_t size)
{
    static const struct flintop_pair filling = {"{index}", "a 'b' {index}"};
    struct words words = {0};
    words_split(&words, text, &(struct flintop_pairs){&filling, 1});
    REQUIRE(!words.items || !words.items[words.count]);
    words_free(&words);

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
