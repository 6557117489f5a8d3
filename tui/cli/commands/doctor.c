/* flintop doctor */
#include <stdlib.h>

#include "core/doctor/doctor.h"
#include "tui/cli/command.h"
#include "tui/cli/grid.h"
#include "tui/cli/output.h"

#define NOT_KNOWN "not known"

static void print_finding(const struct finding *finding)
{
    const char *level = finding->level == FINDING_UNKNOWN ? NOT_KNOWN : finding_level_name(finding->level);
    output_line(stdout, "%-9s  %-11s  %s", level, finding->topic, finding->text);
    if (finding->advice)
        output_line(stdout, "%24s%s", "", finding->advice);
    fflush(stdout);
}

static void add_source(struct grid *grid, const struct source_abilities *source)
{
    const struct ability abilities[] = {source->see, source->recover, source->repair};
    struct text_list reasons = {0};
    grid_add(grid, text_or(source->datasource, "(unnamed)"));
    grid_printf(grid, "%zu", source->indices);
    for (size_t i = 0; i < COUNT_OF(abilities); i++) {
        grid_add(grid, abilities[i].answer == ANSWER_UNKNOWN ? NOT_KNOWN : answer_name(abilities[i].answer));
        if (abilities[i].why && !text_list_has(&reasons, abilities[i].why))
            text_list_add(&reasons, abilities[i].why);
    }
    char *why = text_list_join(&reasons, "; ");
    grid_add(grid, why);
    free(why);
    text_list_free(&reasons);
}

static void print_sources(const struct diagnosis *diagnosis)
{
    static const char *const titles[] = {"DATA SOURCE", "INDICES",    "CAN SEE",
                                         "CAN RECOVER", "CAN REPAIR", "WHY"};
    struct grid grid = grid_begin(titles, COUNT_OF(titles));
    grid.flush_right = 1U << 1;
    for (size_t i = 0; i < diagnosis->source_count; i++)
        add_source(&grid, &diagnosis->sources[i]);
    output_line(stdout, "%s", "");
    grid_print(&grid);
}

static json_t *ability_json(struct ability ability)
{
    return json_pack("{s:s, s:s?}", "answer", answer_name(ability.answer), "why", ability.why);
}

static json_t *diagnosis_json(const struct diagnosis *diagnosis)
{
    json_t *findings = json_array();
    json_t *sources = json_array();
    for (size_t i = 0; i < diagnosis->finding_count; i++) {
        const struct finding *finding = &diagnosis->findings[i];
        json_array_append_new(findings,
                              json_pack("{s:s, s:s, s:o, s:o}", "level", finding_level_name(finding->level),
                                        "topic", finding->topic, "text", json_text(finding->text), "advice",
                                        json_text(finding->advice)));
    }
    for (size_t i = 0; i < diagnosis->source_count; i++) {
        const struct source_abilities *source = &diagnosis->sources[i];
        json_array_append_new(
            sources,
            json_pack("{s:o, s:I, s:o, s:o, s:o}", "name", json_text(source->datasource), "indices",
                      (json_int_t)source->indices, "can_see", ability_json(source->see), "can_recover",
                      ability_json(source->recover), "can_repair", ability_json(source->repair)));
    }
    return json_pack("{s:o, s:o}", "findings", findings, "datasources", sources);
}

int doctor_command(const struct invocation *call)
{
    bool as_json = call->flags[FLAG_JSON] != NULL;
    const struct doctor_options options = {.with_spark = call->flags[FLAG_SPARK] != NULL,
                                           .with_notices = call->flags[FLAG_NOTIFY] != NULL,
                                           .found = as_json ? NULL : print_finding};
    struct diagnosis diagnosis;
    doctor_examine(&diagnosis, call->settings, &options);
    if (as_json)
        output_json(diagnosis_json(&diagnosis));
    else if (diagnosis.source_count)
        print_sources(&diagnosis);
    int status = diagnosis_has_problem(&diagnosis) ? STATUS_FAILED : STATUS_DONE;
    diagnosis_clear(&diagnosis);
    return status;
}
