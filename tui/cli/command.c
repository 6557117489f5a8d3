#include "tui/cli/command.h"

static const struct flag_info flags[FLAG_COUNT] = {
    [FLAG_URL] = {"url", 0, "URL", "cluster.url", "The cluster (FLINTOP_URL; default http://localhost:9200)"},
    [FLAG_PROFILE] = {"profile", 0, "NAME", NULL, "A profile of the config file"},
    [FLAG_CONFIG] = {"config", 0, "FILE", NULL, "Another config file"},
    [FLAG_DATASOURCE] = {"datasource", 0, "NAME", "cluster.datasource", "Only this data source"},
    [FLAG_READ_ONLY] = {"read-only", 0, NULL, "cluster.read_only", "Refuse every change"},
    [FLAG_THEME] = {"theme", 0, "NAME", "ui.theme", "The dashboard's colours"},
    [FLAG_PLUGIN_DIR] = {"plugin-dir", 0, "DIR", NULL, "Look for plugins here first; may be repeated"},
    [FLAG_OPTION] = {"option", 'o', "SECTION.KEY=VALUE", NULL, "Any setting; may be repeated"},
    [FLAG_HELP] = {"help", 'h', NULL, NULL, "Show this, or a command's own help"},
    [FLAG_VERSION] = {"version", 'V', NULL, NULL, "Show the version"},
    [FLAG_JSON] = {"json", 0, NULL, NULL, "Print JSON"},
    [FLAG_PROFILES] = {"profiles", 0, "NAME,NAME", NULL, "These profiles' clusters together"},
    [FLAG_ALL_PROFILES] = {"all-profiles", 0, NULL, NULL, "Every profile's cluster together"},
    [FLAG_FILTER] = {"filter", 0, "TERMS", NULL, "Only indices that match: 'condition:failed cause:disk'"},
    [FLAG_YES] = {"yes", 'y', NULL, NULL, "Do not ask"},
    [FLAG_DRY_RUN] = {"dry-run", 'n', NULL, NULL, "Print the plan, and change nothing"},
    [FLAG_FORCE] = {"force", 0, NULL, NULL, "Accept the risk that a refusal named"},
    [FLAG_PLUGIN] = {"plugin", 0, "NAME", NULL, "Use this refresh plugin"},
    [FLAG_MINE] = {"mine", 0, NULL, NULL, "Only this machine's dead streaming jobs, as after a reboot"},
    [FLAG_FILE] = {"file", 'f', "FILE", NULL, "Read the statements from a file; - is standard input"},
    [FLAG_FOR] = {"for", 0, "DURATION", NULL, "How long, such as 8h; 0 takes the ack back"},
    [FLAG_NOTE] = {"note", 0, "TEXT", NULL, "What the next person should know"},
    [FLAG_SINCE] = {"since", 0, "TIME", NULL,
                    "How far back to go, as 12h or 2026-05-01T22:00Z (default 24h)"},
    [FLAG_FOLLOW] = {"follow", 0, "ID", NULL, "Show a plan's steps until it ends"},
    [FLAG_FOLLOW_LOG] = {"follow", 0, NULL, NULL, "Go on printing the log as it grows"},
    [FLAG_STOP] = {"stop", 0, "ID", NULL, "Stop a plan, and wait until it has"},
    [FLAG_RETRY] = {"retry", 0, "ID", NULL, "Plan afresh what a plan did not get done"},
    [FLAG_REBUILD] = {"rebuild", 0, NULL, NULL, "Also rebuild what cannot be altered"},
    [FLAG_NO_WAIT] = {"no-wait", 0, NULL, NULL, "Fail at a refusal that would lapse by itself"},
    [FLAG_SPARK] = {"spark", 0, NULL, NULL, "Also run a harmless statement on Spark"},
    [FLAG_LAG] = {"lag", 0, NULL, NULL, "Also measure how far each index is behind its table"},
    [FLAG_LIMIT] = {"limit", 0, "COUNT", NULL, "How many rows (default 10)"},
    [FLAG_UNTIL] = {"until", 0, "TIME", NULL, "Where to stop: so long ago, or a time (default now)"},
    [FLAG_LOCAL] = {"local", 0, NULL, NULL, "Only this machine's events, without asking the cluster"},
    [FLAG_MARKDOWN] = {"markdown", 0, NULL, NULL, "Print Markdown"},
    [FLAG_AHEAD] = {"ahead", 0, NULL, NULL, "For planned work: cover healthy indices, and every condition"},
    [FLAG_LISTEN] = {"listen", 0, "HOST:PORT", "serve.listen",
                     "Where to serve metrics (default 127.0.0.1:9788), or none"},
    [FLAG_NOTIFY] = {"notify", 0, NULL, NULL, "Also send a test notice to each [notify NAME]"},
};

const struct flag_info *flag_info(enum flag flag)
{
    return &flags[flag];
}

#define JSON FLAG_BIT(FLAG_JSON)
#define PROFILES (FLAG_BIT(FLAG_PROFILES) | FLAG_BIT(FLAG_ALL_PROFILES))
#define PERIOD (FLAG_BIT(FLAG_SINCE) | FLAG_BIT(FLAG_UNTIL))
#define FILTER FLAG_BIT(FLAG_FILTER)
#define CONFIRMING (FLAG_BIT(FLAG_YES) | FLAG_BIT(FLAG_DRY_RUN))
#define CHANGING (CONFIRMING | FLAG_BIT(FLAG_FORCE) | FLAG_BIT(FLAG_PLUGIN))

/* Stands for a command for each operation that has one. */
#define OPERATION_COMMANDS                                                                             \
    {                                                                                                  \
        .operands = "INDEX...", .most = SIZE_MAX, .flags = CHANGING | FILTER,                          \
        .details = "An INDEX may be a glob. It asks first on a terminal, and needs --yes elsewhere.\n" \
                   "Once confirmed, the work goes on even if this command is interrupted.",            \
        .run = operation_command                                                                       \
    }

static const struct command table[] = {
    {.operands = "",
     .flags = JSON | PROFILES,
     .summary = "The dashboard; a plain table when the output is not a terminal",
     .run = dashboard_command},
    {.name = "list",
     .operands = "[GLOB]",
     .most = SIZE_MAX,
     .flags = JSON | FILTER | PROFILES | FLAG_BIT(FLAG_LAG),
     .summary = "One row for each index, worst first",
     .run = list_command},
    {.name = "describe",
     .operands = "INDEX",
     .least = 1,
     .most = 1,
     .flags = JSON,
     .summary = "Entry, definition, condition, cause and advised fix",
     .run = describe_command},
    {.name = "rows",
     .operands = "INDEX",
     .least = 1,
     .most = 1,
     .flags = JSON | FLAG_BIT(FLAG_LIMIT),
     .summary = "The newest rows of an index",
     .run = rows_command},
    {.name = "logs",
     .operands = "INDEX",
     .least = 1,
     .most = 1,
     .flags = FLAG_BIT(FLAG_FOLLOW_LOG),
     .summary = "The log of an index's job, at the root cause of a failure",
     .details = "A terminal gets the lines around the cause, and a pipe gets the last megabyte.",
     .run = logs_command},
    {.name = "check",
     .operands = "[GLOB]",
     .most = SIZE_MAX,
     .flags = JSON | FILTER | PROFILES,
     .summary = "A monitoring plugin: exits 0 ok, 1 warning, 2 critical, 3 unknown",
     .details = "An acked index counts as ok. Bad usage, an unreadable cluster and a GLOB that\n"
                "matches nothing are unknown.",
     .run = check_command,
     .monitors = true,
     .fail = check_fail},
    {.name = "metrics",
     .operands = "",
     .flags = JSON | PROFILES | FLAG_BIT(FLAG_LAG),
     .summary = "Metrics in Prometheus's text format",
     .run = metrics_command,
     .monitors = true},
    {.name = "serve",
     .operands = "",
     .flags = PROFILES | FLAG_BIT(FLAG_LISTEN) | FLAG_BIT(FLAG_DRY_RUN),
     .summary = "Keep watch: serve metrics, notify people, apply policies, record history",
     .details = "It runs in the foreground, reloads its configuration on SIGHUP, and stops on SIGTERM.",
     .run = serve_command,
     .own_client = true},
    OPERATION_COMMANDS,
    {.name = "sql",
     .operands = "STATEMENTS | -f FILE",
     .most = SIZE_MAX,
     .flags = CHANGING | JSON | FLAG_BIT(FLAG_FILE) | FLAG_BIT(FLAG_NO_WAIT),
     .summary = "Run Flint SQL, separated by semicolons",
     .details = "Everything is parsed before anything runs, and the first failure stops the rest.\n"
                "DROP and VACUUM ask first on a terminal, and need --yes elsewhere.",
     .run = sql_command},
    {.name = "export",
     .operands = "[GLOB]",
     .most = SIZE_MAX,
     .flags = FILTER,
     .summary = "The SQL that creates each index, and its local table",
     .run = export_command},
    {.name = "diff",
     .operands = "[GLOB]",
     .most = SIZE_MAX,
     .flags = JSON | FLAG_BIT(FLAG_FILE) | FLAG_BIT(FLAG_PROFILES),
     .summary = "Compare a file of definitions with the cluster, or two profiles",
     .details = "It exits 1 if they differ, and 2 if they cannot be compared.",
     .run = diff_command,
     .fail = diff_fail},
    {.name = "apply",
     .operands = "-f FILE [GLOB]",
     .most = SIZE_MAX,
     .flags = CHANGING | FLAG_BIT(FLAG_FILE) | FLAG_BIT(FLAG_REBUILD),
     .summary = "Create and alter indices to match a file of definitions",
     .details = "It never drops what the file leaves out.",
     .run = apply_command},
    {.name = "ack",
     .operands = "INDEX... --for 8h",
     .most = SIZE_MAX,
     .flags = CONFIRMING | FILTER | FLAG_BIT(FLAG_FOR) | FLAG_BIT(FLAG_NOTE) | FLAG_BIT(FLAG_AHEAD),
     .summary = "Silence a known problem for a while, for everybody",
     .details = "It holds for `check` too, until it lapses or the condition changes.\n"
                "An ack of a healthy index holds for every condition until it lapses.\n"
                "Only an ack of several indices asks first, or needs --yes.",
     .run = operation_command},
    {.name = "events",
     .operands = "[INDEX]",
     .most = SIZE_MAX,
     .flags = JSON | FILTER | PERIOD | FLAG_BIT(FLAG_LOCAL),
     .summary = "Changes seen and made, and when nobody was watching",
     .details = "It adds the shared history, if `serve` keeps one, to this machine's events.",
     .run = events_command,
     .own_client = true},
    {.name = "report",
     .operands = "",
     .flags = JSON | PERIOD | FLAG_BIT(FLAG_MARKDOWN),
     .summary = "The hand-over: each outage, what mended it, and what is still open",
     .run = report_command},
    {.name = "jobs",
     .operands = "",
     .flags = JSON | CHANGING | FLAG_BIT(FLAG_FOLLOW) | FLAG_BIT(FLAG_STOP) | FLAG_BIT(FLAG_RETRY),
     .summary = "This machine's jobs and plans; follow, stop or retry a plan",
     .details = "--yes, --dry-run, --force and --plugin go with --retry.",
     .run = jobs_command,
     .offline = true},
    {.name = "plugins",
     .operands = "",
     .flags = JSON,
     .summary = "The plugins found, and why any cannot be used",
     .run = plugins_command,
     .offline = true},
    {.name = "doctor",
     .operands = "",
     .flags = JSON | FLAG_BIT(FLAG_SPARK) | FLAG_BIT(FLAG_NOTIFY),
     .summary = "Check the connection, permissions and configuration",
     .run = doctor_command,
     .own_client = true},
    {.name = "help",
     .operands = "[COMMAND]",
     .most = 1,
     .summary = "A command's own help",
     .run = help_command,
     .offline = true},
};

const struct command *commands(size_t *count)
{
    static struct command *all;
    static size_t all_count;
    for (const struct command *row = all ? table + COUNT_OF(table) : table; row < table + COUNT_OF(table);
         row++) {
        if (row->summary)
            *ARRAY_PUSH(all, all_count) = *row;
        const struct operation *operation;
        for (size_t i = 0; !row->summary && (operation = operation_at(i)); i++) {
            struct command command = *row;
            command.name = operation->name;
            command.summary = operation->summary;
            command.flags |= operation->restarts ? FLAG_BIT(FLAG_MINE) : 0;
            command.flags |= operation->takes_definition ? FLAG_BIT(FLAG_FILE) : 0;
            if (operation->is_command)
                *ARRAY_PUSH(all, all_count) = command;
        }
    }
    *count = all_count;
    return all;
}

const struct command *command_find(const char *name)
{
    size_t count;
    const struct command *all = commands(&count);
    for (size_t i = 0; i < count; i++)
        if (text_equal(all[i].name, name))
            return &all[i];
    return NULL;
}
