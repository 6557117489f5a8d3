/* The one table of commands and the one of flags. Parsing, help and dispatch all read them. */
#ifndef FLINTOP_TUI_CLI_COMMAND_H
#define FLINTOP_TUI_CLI_COMMAND_H

#include "core/config/profiles.h"
#include "core/http/client.h"
#include "core/operation/operation.h"

enum {
    STATUS_DONE = 0,
    STATUS_FAILED = 1, /* or refused */
    STATUS_USAGE = 2,
    STATUS_SIGNALLED = 128, /* plus the signal's number */
};

enum flag {
    FLAG_URL,
    FLAG_PROFILE,
    FLAG_CONFIG,
    FLAG_DATASOURCE,
    FLAG_READ_ONLY,
    FLAG_THEME,
    FLAG_PLUGIN_DIR,
    FLAG_OPTION,
    FLAG_HELP,
    FLAG_VERSION,
    /* The rest belong to some commands only. */
    FLAG_JSON,
    FLAG_PROFILES,
    FLAG_ALL_PROFILES,
    FLAG_FILTER,
    FLAG_YES,
    FLAG_DRY_RUN,
    FLAG_FORCE,
    FLAG_PLUGIN,
    FLAG_MINE,
    FLAG_FILE,
    FLAG_FOR,
    FLAG_NOTE,
    FLAG_SINCE,
    FLAG_FOLLOW,
    FLAG_FOLLOW_LOG,
    FLAG_STOP,
    FLAG_RETRY,
    FLAG_SPARK,
    FLAG_LAG,
    FLAG_LIMIT,
    FLAG_REBUILD,
    FLAG_NO_WAIT,
    FLAG_UNTIL,
    FLAG_LOCAL,
    FLAG_MARKDOWN,
    FLAG_AHEAD,
    FLAG_LISTEN,
    FLAG_NOTIFY,
    FLAG_COUNT,
};

#define FLAG_BIT(flag) (UINT64_C(1) << (flag))
#define GLOBAL_FLAGS (FLAG_BIT(FLAG_JSON) - 1)

struct flag_info {
    const char *name;    /* without the dashes */
    char letter;         /* or 0 */
    const char *value;   /* what it takes, for help; NULL if nothing */
    const char *setting; /* the setting that it is short for, or NULL */
    const char *help;
};

const struct flag_info *flag_info(enum flag flag);

struct invocation;

struct command {
    const char *name;     /* NULL for the dashboard */
    const char *operands; /* for help */
    size_t least, most;   /* operands */
    uint64_t flags;       /* beyond GLOBAL_FLAGS */
    const char *summary;
    const char *details; /* or NULL */
    int (*run)(const struct invocation *call);
    bool offline;    /* it makes no request, unless it retries a plan: it needs no password */
    bool monitors;   /* it measures the lag of each index that has a limit */
    bool own_client; /* it explains for itself why a client cannot be made */
    /* Reports that it could not even start, and gives the exit status. NULL: the usual way. */
    int (*fail)(const struct invocation *call, const struct error *err);
};

/* The dashboard comes first. */
const struct command *commands(size_t *count);
/* NULL if there is none. */
const struct command *command_find(const char *name);

/* One use of the program. */
struct invocation {
    const struct command *command;
    struct text_list operands;
    const char *flags[FLAG_COUNT]; /* the last value given, "" for a flag without one, or NULL */
    struct settings_input input;
    struct profile_list profiles; /* several with --profiles or --all-profiles, else one */
    struct settings *settings;    /* the first of them */
    struct http_client *http;
};

/* In commands/; each returns the exit status. */
int dashboard_command(const struct invocation *call);
int list_command(const struct invocation *call);
int describe_command(const struct invocation *call);
int rows_command(const struct invocation *call);
int logs_command(const struct invocation *call);
int check_command(const struct invocation *call);
int check_fail(const struct invocation *call, const struct error *err);
int metrics_command(const struct invocation *call);
int operation_command(const struct invocation *call);
int sql_command(const struct invocation *call);
int export_command(const struct invocation *call);
int diff_command(const struct invocation *call);
int diff_fail(const struct invocation *call, const struct error *err);
int apply_command(const struct invocation *call);
int events_command(const struct invocation *call);
int report_command(const struct invocation *call);
int serve_command(const struct invocation *call);
int jobs_command(const struct invocation *call);
int plugins_command(const struct invocation *call);
int doctor_command(const struct invocation *call);
int help_command(const struct invocation *call);

#endif
