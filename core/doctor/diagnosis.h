/* What the doctor finds: a list of findings, and what can be done with each data source. */
#ifndef FLINTOP_DOCTOR_DIAGNOSIS_H
#define FLINTOP_DOCTOR_DIAGNOSIS_H

#include "core/config/settings.h"

enum finding_level {
    FINDING_OK,
    FINDING_UNKNOWN,
    FINDING_WARNING,
    FINDING_PROBLEM,
};

struct finding {
    enum finding_level level;
    const char *topic;
    char *text;
    char *advice; /* or NULL */
};

enum answer {
    ANSWER_YES,
    ANSWER_UNKNOWN,
    ANSWER_NO,
};

struct ability {
    enum answer answer;
    const char *why; /* a constant; NULL for a plain yes */
};

struct source_abilities {
    char *datasource; /* "" for the state log that has none */
    size_t indices;
    struct ability see, recover, repair;
};

/* Owns everything. */
struct diagnosis {
    struct finding *findings;
    size_t finding_count;
    struct source_abilities *sources;
    size_t source_count;
    void (*found)(const struct finding *finding); /* as in struct doctor_options */
};

/* `advice` may be NULL. */
void diagnosis_add(struct diagnosis *diagnosis, enum finding_level level, const char *topic,
                   const char *advice, const char *format, ...) PRINTF_LIKE(5, 6);
void diagnosis_clear(struct diagnosis *diagnosis);
bool diagnosis_has_problem(const struct diagnosis *diagnosis);

/* "ok", "unknown", "warning", "problem"; and "yes", "unknown", "no". */
const char *finding_level_name(enum finding_level level);
const char *answer_name(enum answer answer);

#endif
