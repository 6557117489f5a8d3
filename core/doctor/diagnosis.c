#include "core/doctor/diagnosis.h"

#include <stdlib.h>

void diagnosis_add(struct diagnosis *diagnosis, enum finding_level level, const char *topic,
                   const char *advice, const char *format, ...)
{
    struct finding finding = {.level = level, .topic = topic, .advice = xstrdup(advice)};
    FORMAT_ARGUMENTS(finding.text, format);
    *ARRAY_PUSH(diagnosis->findings, diagnosis->finding_count) = finding;
    if (diagnosis->found)
        diagnosis->found(&finding);
}

void diagnosis_clear(struct diagnosis *diagnosis)
{
    for (size_t i = 0; i < diagnosis->finding_count; i++) {
        free(diagnosis->findings[i].text);
        free(diagnosis->findings[i].advice);
    }
    for (size_t i = 0; i < diagnosis->source_count; i++)
        free(diagnosis->sources[i].datasource);
    free(diagnosis->findings);
    free(diagnosis->sources);
    *diagnosis = (struct diagnosis){0};
}

bool diagnosis_has_problem(const struct diagnosis *diagnosis)
{
    for (size_t i = 0; i < diagnosis->finding_count; i++)
        if (diagnosis->findings[i].level == FINDING_PROBLEM)
            return true;
    return false;
}

const char *finding_level_name(enum finding_level level)
{
    static const char *const names[] = {[FINDING_OK] = "ok",
                                        [FINDING_UNKNOWN] = "unknown",
                                        [FINDING_WARNING] = "warning",
                                        [FINDING_PROBLEM] = "problem"};
    return names[level];
}

const char *answer_name(enum answer answer)
{
    static const char *const names[] = {
        [ANSWER_YES] = "yes", [ANSWER_UNKNOWN] = "unknown", [ANSWER_NO] = "no"};
    return names[answer];
}
