/* Finding plugins and asking them questions. Plugin code runs in a child of a helper process, under a time
 * limit, so one that crashes or hangs costs only its own answer. The next plugin may then be asked, so a
 * question must never change anything, unless it names its plugin and is about a remote job. */
#ifndef FLINTOP_PLUGIN_PLUGINS_H
#define FLINTOP_PLUGIN_PLUGINS_H

#include <flintop/plugin.h>

#include "core/config/settings.h"
#include "core/model/job_report.h"
#include "core/plugin/job_spec.h"

#define PLUGINS_ROLE "plugins"

/* Owns its text. */
struct plugin_info {
    char *path;
    char *name; /* from the descriptor, else from the file's name */
    char *summary;
    char *problem; /* why it cannot be used, or NULL */
    int abi_major, abi_minor;
    enum flintop_role role; /* 0 when not known */
};

struct plugin_list {
    struct plugin_info *items;
    size_t count;
};

/* Looks afresh, in the order of the search path. Of several with one name, all but one get a problem. */
MUST_CHECK int plugin_list_scan(struct plugin_list *out, const struct settings *settings, struct error *err);
void plugin_list_free(struct plugin_list *list);
/* "one-shot", "streaming", "delegating"; or NULL. */
const char *plugin_role_name(enum flintop_role role);

#define LOCAL_ROLES (1U << FLINTOP_ONE_SHOT | 1U << FLINTOP_STREAMING)

#define JOB_LOG_LIMIT ((size_t)1 << 20)

enum job_query_kind {
    QUERY_NONE,
    QUERY_INSPECT,
    QUERY_INSPECT_WITH_LINK,
    QUERY_CANCEL,
    QUERY_READ_LOG,
    QUERY_DIAGNOSE,
};

struct job_query {
    enum job_query_kind kind;
    struct job_ref *refs;
    size_t count;
    bool may_change;
};

struct plugin_question {
    const char *name; /* the plugin to ask; NULL for any that serves the spec and has a role in `roles` */
    const char *preferred; /* without `name`: the one to try first */
    unsigned roles;        /* a bit, 1U << role, for each that fits */
    struct job_spec spec;
    bool inserts;          /* only a plugin with an `insert` hook fits */
    struct job_query jobs; /* in place of the planning hooks */
};

struct plugin_step {
    enum flintop_step_kind kind;
    char *text;
};

/* Owns everything. */
struct plugin_answer {
    struct plugin_info plugin;
    bool serves;
    char *refusal;
    struct text_list warnings;
    struct plugin_step *steps; /* of a delegating plugin */
    size_t step_count;
    json_t *columns; /* inferred for a table, as a statement has them; or NULL */
    struct text_list partition_columns;
    struct job_report *reports; /* for the first of the query's jobs, without their refs */
    size_t report_count;
    char *log;
};

extern const struct member plugin_question_members[], plugin_answer_members[];

/* Chooses a plugin, and has it validate the spec, then plan. ERROR_NOT_FOUND: none serves it. */
typedef int plugin_consulter(struct plugin_answer *out, const struct settings *settings,
                             const struct plugin_question *question, struct error *err);
plugin_consulter plugin_consult;
void plugin_answer_clear(struct plugin_answer *answer);

#endif
