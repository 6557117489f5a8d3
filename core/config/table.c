#include "core/config/table.h"

#include <string.h>

#define DURATION(name, standard, text)                                           \
    {                                                                            \
        name, SETTING_DURATION, standard, text, .least = "10ms", .most = "3650d" \
    }

/* clang-format off */
const struct setting setting_table[] = {
    {"cluster.url", SETTING_URL, "http://localhost:9200",
     "Where OpenSearch is, with any path prefix", .variable = "FLINTOP_URL"},
    {"cluster.datasource", SETTING_TEXT, .help = "Show and change this data source only"},
    {"cluster.read_only", SETTING_FLAG, "false",
     .help = "Refuse every request that would change the cluster"},
    {"cluster.label", SETTING_TEXT,
     .help = "Names the cluster in the header and in dialogs", .of_one_cluster = true},
    {"cluster.colour", SETTING_CHOICE, .help = "The label's colour",
     .choices = "black red green yellow blue magenta cyan white", .of_one_cluster = true},
    {"cluster.spark_plugin", SETTING_TEXT,
     .help = "The plugin that acts on Spark indices", .of_one_cluster = true},
    {"cluster.timeout", SETTING_DURATION, "30s", "Limit for one request", .least = "10ms", .most = "1d"},
    {"cluster.connect_timeout", SETTING_DURATION, "10s",
     "Limit for opening a connection", .least = "10ms", .most = "1d"},
    {"cluster.retries", SETTING_COUNT, "4",
     "Further tries of a request that is safe to send again", .least = "0", .most = "20"},
    {"cluster.max_reply", SETTING_SIZE, "256M",
     "Largest reply, after decompression", .least = "1K", .most = "2G"},
    {"cluster.proxy", SETTING_PROXY,
     .help = "An HTTP or SOCKS proxy, or none; when unset, the usual variables apply"},
    {"cluster.ca_file", SETTING_PATH, .help = "PEM certificates to trust in place of the system's"},
    {"cluster.verify_tls", SETTING_FLAG, "true",
     "Check the server's certificate and name", .of_one_cluster = true},
    {"cluster.client_cert", SETTING_PATH, .help = "PEM client certificate", .of_one_cluster = true},
    {"cluster.client_key", SETTING_PATH,
     .help = "Its PEM key, unless the certificate's file holds it", .of_one_cluster = true},
    {"cluster.auth", SETTING_CHOICE, .help = "How to log in; when unset, basic if there is a user, else none",
     .choices = "none basic sigv4", .of_one_cluster = true},
    {"cluster.user", SETTING_TEXT,
     .help = "The user for basic auth", .variable = "FLINTOP_USER", .of_one_cluster = true},
    {"cluster.password_env", SETTING_TEXT, "FLINTOP_PASSWORD",
     "The environment variable that holds the password", .of_one_cluster = true},
    {"cluster.password_command", SETTING_COMMAND,
     .help = "Prints the password; replaces the variable", .of_one_cluster = true},
    {"cluster.region", SETTING_TEXT,
     .help = "The AWS region for SigV4; when unset, from the host name or AWS_REGION", .of_one_cluster = true},
    {"cluster.aws_service", SETTING_CHOICE, "es",
     "The service name for SigV4", .choices = "es aoss", .of_one_cluster = true},
    {"cluster.aws_profile", SETTING_TEXT,
     .help = "The profile in the shared AWS files to sign with", .of_one_cluster = true},
    {"cluster.credential_process", SETTING_COMMAND,
     .help = "Prints AWS credentials in credential_process format", .of_one_cluster = true},

    DURATION("watch.interval", "2s", "Time between polls"),
    DURATION("watch.sizes_interval", "10s", "Time between readings of sizes and health"),
    DURATION("watch.stale_after", "3m", "Silence after which a job is stale"),
    DURATION("watch.stuck_after", "10m", "Time in a transient state after which an index is stuck"),
    DURATION("watch.long_refresh_after", "2h", "The same for a one-shot refresh on Spark"),
    DURATION("watch.confirm_after", "10s", "Wait before reading a state that has no timestamp again"),
    DURATION("watch.retention", "30d", "How long the SQL plugin keeps an idle entry"),

    DURATION("monitor.interval", "10s", "Time between a local job's heartbeats"),
    {"monitor.max_errors", SETTING_COUNT, "30",
     "Failed heartbeats in a row that end a local job", .least = "1", .most = "1000000"},
    DURATION("monitor.stop_grace", "10s", "Time a plugin gets to stop before it is killed"),
    DURATION("monitor.hang_after", "10m", "Silence after which a local plugin is killed"),
    DURATION("monitor.give_up_after", "30m", "How long a job waits for a cluster that is away"),

    DURATION("spark.beat_interval", "60s", "Time between Flint's heartbeats, as set on Spark"),
    DURATION("spark.start_timeout", "10m", "Wait for a statement on Spark to show in the entry"),
    DURATION("spark.refresh_timeout", "2h", "Wait for a one-shot refresh on Spark to end"),
    DURATION("spark.probe_timeout", "30s", "Wait for Flint in `doctor --spark`, once the plugin has returned"),
    DURATION("spark.poll_interval", "1s", "Time between readings of the entry while waiting for Spark"),

    DURATION("plugins.timeout", "10s", "Limit for a plugin to load and answer a question"),
    {"run.concurrency", SETTING_COUNT, "3", "Indices worked on at once", .least = "1", .most = "64"},
    {"run.max_failures", SETTING_COUNT, "3",
     "Failures after which a run over many indices stops", .least = "1", .most = "1000000"},
    {"events.max_size", SETTING_SIZE, "4M",
     "Size at which the event log is rotated", .least = "1K", .most = "2G"},

    {"ui.theme", SETTING_TEXT, .help = "The dashboard's theme"},
    {"ui.bell", SETTING_FLAG, "false", .help = "Ring the bell when an index turns critical"},
    {"ui.ascii", SETTING_FLAG, "false", .help = "Draw with ASCII only"},
};
/* clang-format on */

const size_t setting_count = COUNT_OF(setting_table);

const struct setting *setting_find(const char *key)
{
    for (size_t i = 0; i < setting_count; i++)
        if (strcmp(setting_table[i].key, key) == 0)
            return &setting_table[i];
    return NULL;
}
