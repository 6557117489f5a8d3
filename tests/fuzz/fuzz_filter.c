/* A filter is tried on a row that has everything and on one that has nothing. Its terms must all hold, so
 * saying them twice changes nothing. */
#include "core/poll/filter.h"
#include "tests/fuzz/harness.h"

static void compare(const struct filter *once, const struct filter *twice)
{
    static struct snapshot_row full, bare = {.index.name = "flint_"};
    if (!full.index.name) {
        json_t *document = json_pack("{s:{s:s, s:s, s:s}}", "_source", "state", "failed", "jobId", "j",
                                     "error", "FORBIDDEN/12");
        json_t *meta = json_pack("{s:s, s:s, s:s}", "kind", "covering", "name", "i", "source", "glue.d.logs");
        full = (struct snapshot_row){
            .index = {.name = "flint_glue_d_logs_i_index",
                      .datasource = "glue",
                      .entry = entry_new(document),
                      .definition = definition_new(meta)},
            .verdict = {CONDITION_FAILED, SEVERITY_CRITICAL, "recover", true},
            .cause = cause_of("FORBIDDEN/12"),
            .notes = 3,
        };
        json_decref(meta);
        json_decref(document);
    }
    REQUIRE(filter_matches(once, &full) == filter_matches(twice, &full));
    REQUIRE(filter_matches(once, &bare) == filter_matches(twice, &bare));
}

void fuzz_one(char *text, size_t size)
{
    (void)size;
    struct filter *once = NULL, *twice = NULL;
    struct error err = {0};
    if (filter_parse(&once, text, &err) < 0) {
        fuzz_check_error(&err);
        return;
    }
    char *doubled = xasprintf("%s %s", text, text);
    REQUIRE(filter_parse(&twice, doubled, NULL) == 0);
    compare(once, twice);
    free(doubled);
    filter_free(twice);
    filter_free(once);
}
