/* Finding out whether flintop can do its work here, and what to change if not. It sends only reads, so what
 * only a write could show is reported as not known. */
#ifndef FLINTOP_DOCTOR_DOCTOR_H
#define FLINTOP_DOCTOR_DOCTOR_H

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
    char *datasource; /* "" for the log that has none */
    size_t indices;
    struct ability see, recover, repair;
};

/* Owns everything. */
struct diagnosis {
    struct finding *findings;
    size_t finding_count;
    struct source_abilities *sources;
    size_t source_count;
};

struct doctor_options {
    bool with_spark; /* also run a harmless statement through the profile's plugin */
    /* Told of each finding once it is complete, since some checks are slow. May be NULL. */
    void (*found)(const struct finding *finding);
};

void doctor_examine(struct diagnosis *out, const struct settings *settings,
                    const struct doctor_options *options);
void diagnosis_clear(struct diagnosis *diagnosis);
bool diagnosis_has_problem(const struct diagnosis *diagnosis);

/* "ok", "unknown", "warning", "problem"; and "yes", "unknown", "no". */
const char *finding_level_name(enum finding_level level);
const char *answer_name(enum answer answer);

#endif
