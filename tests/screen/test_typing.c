/* Ordinary text, typed into the dashboard by mistake, changes nothing. */
#include <stdlib.h>
#include <string.h>

#include "core/base/memory.h"
#include "tests/screen/scene.h"
#include "tests/support/node.h"

#define SURE_KEY "\031"
/* The empty paste ends the Esc, so that the next key is not read as part of a sequence. */
#define LONE_ESCAPE ESCAPE PASTED("")
#define LINES_PER_VIEW 24

/* Most hold an operation's key with a `y` close behind. None has a `q`, which would quit. */
static const char *const words[] = {
    "retry", "very",    "recovery", "try",   "dry",    "gory",  "cry",    "fry",     "pry",     "rye",
    "sorry", "library", "history",  "copy",  "happy",  "proxy", "python", "pyspark", "pyjamas", "fyi",
    "xyz",   "verify",  "Ryan",     "RETRY", "system", "busy",  "yes",    "why",     "today",   "data",
    "the",   "index",   "failed",   "Drop",  "Vacuum", "r2d2",  "3rd",    "ls -l",   "*.py",    "déjà",
};
static const char *const gaps[] = {" ", " ", ", ", ". ", ENTER, "/", "-", "\t"};

static const struct {
    const char *keys, *shows;
} views[] = {
    {"1", "CONDITION"},   {"2", "2 Events"},
    {"3", "R Retry"},     {"4", "4 Jobs"},
    {"5", "R Rescan"},    {ENTER, "> Details"},
    {"o", "> Documents"}, {"l", "> Log"},
    {"3" ENTER, "> Run"}, {":SHOW TABLES" ENTER, "> Result"},
    {"?", "> Help"},      {"6", "INDEX, LAST"},
};

/* `r` and `p` would each be carried out on it, and `R` would retry the run that failed on it. */
static const char *stage_failed_index(struct sandbox *box)
{
    sandbox_option(box, "cluster.spark_plugin=exec");
    sandbox_option(box, "plugin.exec.command=false");
    const char *index = scene_spark_index(box, "alpha", "{\"state\": \"failed\", \"error\": \"lost\"}");
    ASSERT_EXIT(FLINTOP(box, "recover", index, "--yes"), 1);
    return index;
}

static int count_runs(struct sandbox *box)
{
    return count_in(RUN_OK(box, "ls", sandbox_path(box, "state/flintop/runs"))->out, "\n");
}

/* Waits for any plan that is being made. */
static void await_screen(struct terminal *terminal)
{
    WAIT_ON_SCREEN(terminal, terminal_shows(terminal, "1 Indices") || terminal_shows(terminal, "┘"));
    WAIT_FOR_NO(terminal, "to make the plan");
}

/* The worst pace: every plan is on the screen before the next letter. What follows a `y` is sent with it, so
 * that a busy machine cannot make it late. */
static void type_patiently(struct terminal *terminal, const char *text)
{
    while (*text) {
        size_t length = *text == 'y' ? strnlen(text, 3) : 1;
        while (text[length] && (text[length - 1] == 'y' || (text[length] & 0xc0) == 0x80))
            length++;
        char *keys = xstrndup(text, length);
        terminal_type(terminal, keys);
        free(keys);
        text += length;
        await_screen(terminal);
    }
}

/* With nothing open, marked or filtered, and no memory of earlier typing. */
static void start_afresh_in(struct terminal *terminal, size_t view)
{
    terminal_type(terminal, LONE_ESCAPE LONE_ESCAPE "1" LONE_ESCAPE LONE_ESCAPE LONE_ESCAPE);
    await_screen(terminal);
    WAIT_FOR_LINE(terminal, "alpha_index", "failed");
    PRESS(terminal, views[view].keys, views[view].shows);
    terminal_type(terminal, ARROW_UP);
}

static const char *random_line(struct sandbox *box, unsigned *seed)
{
    const char *line = rand_r(seed) % 6 ? "" : "/";
    for (int left = rand_r(seed) % 4 ? 1 : 3; left > 0; left--) {
        const char *word = words[(size_t)rand_r(seed) % COUNT_OF(words)];
        line = sandbox_text(box, "%s%s%s", line, word, gaps[(size_t)rand_r(seed) % COUNT_OF(gaps)]);
    }
    return line;
}

static void random_words_in_any_view_change_nothing(void **state)
{
    struct sandbox *box = *state;
    const char *index = stage_failed_index(box);
    int64_t seq_no = os_entry_seq_no(box, index);
    struct terminal *terminal = scene_open(box, 100, 30);
    unsigned seed = test_seed();
    for (size_t view = 0; view < COUNT_OF(views); view++) {
        for (int n = 0; n < LINES_PER_VIEW; n++) {
            const char *line = random_line(box, &seed);
            start_afresh_in(terminal, view);
            if (n == 0)
                terminal_type(terminal, sandbox_text(box, PASTED("%s") "%s", line, line));
            else
                type_patiently(terminal, line);
            if (count_runs(box) != 1)
                FAIL_TEST("\"%s\", typed where \"%s\" shows, began a run; FLINTOP_TEST_SEED=%u", line,
                          views[view].shows, test_seed());
        }
    }
    start_afresh_in(terminal, 0);
    scene_quit(terminal);
    assert_int_equal(count_runs(box), 1);
    assert_int_equal(os_entry_seq_no(box, index), seq_no);
    assert_true(os_index_exists(box, index));
}

static void typing_before_or_after_a_plan_is_noticed(void **state)
{
    struct sandbox *box = *state;
    const char *index = scene_index(box, "alpha");
    os_entry_put(box, index, "{}");
    struct terminal *terminal = scene_open(box, 80, 24);
    PRESS(terminal, "o", "> Documents");
    PRESS(terminal, "/retry", "Search retry");
    DISMISS(terminal, "Search retry");

    PRESS(terminal, "r", "y Confirm");
    PRESS(terminal, "ye", "Nothing was changed");
    PRESS(terminal, "ver", "Ctrl-Y Confirm");
    PRESS(terminal, "y" ENTER, "Nothing was changed");
    assert_non_null(os_entry(box, index));

    PRESS(terminal, "r", "Ctrl-Y Confirm");
    PRESS(terminal, SURE_KEY, "its entry was removed");
    assert_null(os_entry(box, index));
    scene_quit(terminal);
}

static void a_count_typed_amid_text_confirms_nothing(void **state)
{
    struct sandbox *box = *state;
    os_entry_put(box, scene_index(box, "alpha"), "{}");
    os_entry_put(box, scene_index(box, "bravo"), "{}");
    struct terminal *terminal = scene_open(box, 80, 24);
    WAIT_FOR(terminal, "2 corrupted");
    PRESS(terminal, "t*x", "To confirm, type 2");
    PRESS(terminal, "2" ENTER "0", "> 20");
    assert_non_null(os_entry(box, scene_index(box, "alpha")));
    PRESS(terminal, "\177" SURE_KEY, "Run finished: 2 done");
    scene_quit(terminal);
}

static void an_operator_in_a_hurry_needs_only_the_key_and_y(void **state)
{
    struct sandbox *box = *state;
    static const char *const names[] = {"alpha", "bravo", "charlie"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        os_entry_put(box, scene_index(box, names[i]), "{}");
    struct terminal *terminal = scene_open(box, 100, 24);
    WAIT_FOR(terminal, "3 corrupted");
    PRESS(terminal, "jkr", "y Confirm");
    PRESS(terminal, "yjr", sandbox_text(box, "Recover %s", scene_index(box, "bravo")));
    WAIT_FOR(terminal, "y Confirm");
    PRESS(terminal, "y" ENTER, "1 corrupted");

    PRESS(terminal, "or", "y Confirm");
    PRESS(terminal, "y", "0 indices");
    scene_quit(terminal);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCENE_TEST(random_words_in_any_view_change_nothing),
        SCENE_TEST(typing_before_or_after_a_plan_is_noticed),
        SCENE_TEST(a_count_typed_amid_text_confirms_nothing),
        SCENE_TEST(an_operator_in_a_hurry_needs_only_the_key_and_y),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
