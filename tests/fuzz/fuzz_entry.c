/* A document of the log is read, and its index judged and explained in each mode. */
#include "core/model/cause.h"
#include "core/model/condition.h"
#include "tests/fuzz/harness.h"
#include "tests/fuzz/world.h"

static void judge(struct entry *entry, const char *automatic, const char *scheduler)
{
    static const struct limits limits = {180000, 600000, 7200000};
    json_t *meta = json_pack("{s:s, s:s, s:s, s:{s:s, s:s}}", "kind", "covering", "name", "i", "source",
                             "c.d.t", "options", "auto_refresh", automatic, "scheduler_mode", scheduler);
    const struct index_row row = {
        .name = "flint_c_d_t_i_index",
        .entry_presence = PRESENCE_PRESENT,
        .entry = entry,
        .data = {.presence = PRESENCE_PRESENT},
        .definition = definition_new(meta),
        .schedule = {PRESENCE_PRESENT, true, 1, 300000},
    };
    struct verdict verdict = row_judge(&row, &limits, WORLD_START_MS);
    char *explanation = row_explain(&row, &verdict, WORLD_START_MS);
    REQUIRE(!text_is_empty(explanation) && row_heartbeat_age_ms(&row, WORLD_START_MS) >= -1);
    free(explanation);
    definition_unref(row.definition);
    json_decref(meta);
}

void fuzz_one(char *text, size_t size)
{
    (void)size;
    struct scanner scanner = scan_start(text);
    struct token type = {0};
    struct entry *entry = entry_scan(&type, &scanner);
    REQUIRE(cause_of_entry(NULL, entry));
    judge(entry, "false", "internal");
    judge(entry, "true", "internal");
    judge(entry, "true", "external");
    entry_unref(entry);
}
