#include "core/config/table.h"

#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/nearest.h"
#include "core/config/fields.h"

/* A row does not compile unless struct settings has its field, with the C type that goes with the row's. */
#define AS_TEXT const char *
#define AS_CHOICE AS_TEXT
#define AS_URL AS_TEXT
#define AS_PROXY AS_TEXT
#define AS_PATH AS_TEXT
#define AS_COMMAND AS_TEXT
#define AS_LOCATIONS AS_TEXT
#define AS_FLAG bool
#define AS_COUNT int64_t
#define AS_SIZE int64_t
#define AS_DURATION int64_t
/* clang-format off */
#define SETTING(field, type) \
    #field, _Generic(((struct settings *)0)->field, AS_##type: offsetof(struct settings, field)), SETTING_##type
#define DURATION(field, standard, text) \
    {SETTING(field, DURATION), standard, text, .least = "10ms", .most = "3650d"}

const struct setting setting_table[] = {
    {SETTING(cluster.url, URL), "http://localhost:9200",
     "Where OpenSearch is, with any path prefix", .variable = "FLINTOP_URL"},
    {SETTING(cluster.datasource, TEXT), .help = "Show and change this data source only"},
    {SETTING(cluster.read_only, FLAG), "false",
     .help = "Refuse every request that would change the cluster"},
    {SETTING(cluster.label, TEXT),
     .help = "Names the cluster in the header and in dialogs", .of_one_cluster = true},
    {SETTING(cluster.colour, CHOICE), .help = "The label's colour",
     .choices = "black red green yellow blue magenta cyan white", .of_one_cluster = true},
    {SETTING(cluster.spark_plugin, TEXT),
     .help = "The plugin that acts on Spark indices", .of_one_cluster = true},
    {SETTING(cluster.job_plugin, TEXT),
     .help = "The plugin that is asked about jobs on Spark, if not the one that starts them", .of_one_cluster = true},
    {SETTING(cluster.timeout, DURATION), "30s", "Limit for one request", .least = "10ms", .most = "1d"},
    {SETTING(cluster.connect_timeout, DURATION), "10s",
     "Limit for opening a connection", .least = "10ms", .most = "1d"},
    {SETTING(cluster.retries, COUNT), "4",
     "Further tries of a request that is safe to send again", .least = "0", .most = "20"},
    {SETTING(cluster.max_reply, SIZE), "256M",
     "Largest reply, after decompression", .least = "1K", .most = "2G"},
    {SETTING(cluster.proxy, PROXY),
     .help = "An HTTP or SOCKS proxy, or none; when unset, the usual variables apply"},
    {SETTING(cluster.ca_file, PATH), .help = "PEM certificates to trust in place of the system's"},
    {SETTING(cluster.verify_tls, FLAG), "true",
     "Check the server's certificate and name", .of_one_cluster = true},
    {SETTING(cluster.client_cert, PATH), .help = "PEM client certificate", .of_one_cluster = true},
    {SETTING(cluster.client_key, PATH),
     .help = "Its PEM key, unless the certificate's file holds it", .of_one_cluster = true},
    {SETTING(cluster.auth, CHOICE), .help = "How to log in; when unset, basic if there is a user, else none",
     .choices = "none basic sigv4", .of_one_cluster = true},
    {SETTING(cluster.user, TEXT),
     .help = "The user for basic auth", .variable = "FLINTOP_USER", .of_one_cluster = true},
    {SETTING(cluster.password_env, TEXT), "FLINTOP_PASSWORD",
     "The environment variable that holds the password", .of_one_cluster = true},
    {SETTING(cluster.password_command, COMMAND),
     .help = "Prints the password; replaces the variable", .of_one_cluster = true},
    {SETTING(cluster.region, TEXT),
     .help = "The AWS region for SigV4; when unset, from the host name or AWS_REGION", .of_one_cluster = true},
    {SETTING(cluster.aws_service, CHOICE), "es",
     "The service name for SigV4", .choices = "es aoss", .of_one_cluster = true},
    {SETTING(cluster.aws_profile, TEXT),
     .help = "The profile in the shared AWS files to sign with", .of_one_cluster = true},
    {SETTING(cluster.credential_process, COMMAND),
     .help = "Prints AWS credentials in credential_process format", .of_one_cluster = true},

    DURATION(watch.interval, "2s", "Time between polls"),
    DURATION(watch.sizes_interval, "10s", "Time between readings of sizes and health"),
    DURATION(watch.stale_after, "3m", "Silence after which a job is stale"),
    DURATION(watch.stuck_after, "10m", "Time in a transient state after which an index is stuck"),
    DURATION(watch.long_refresh_after, "2h", "The same for a one-shot refresh on Spark"),
    DURATION(watch.confirm_after, "10s", "Wait before reading a state that has no timestamp again"),
    DURATION(watch.retention, "30d", "How long the SQL plugin keeps an idle entry"),

    {SETTING(lag.locations, LOCATIONS), .help = "Where the checkpoints and tables of Spark indices may be read"},
    DURATION(lag.interval, "1m", "Time between measurements of an index's lag"),
    {SETTING(lag.budget, COUNT), "500",
     "Requests that watching may spend on lag in each interval", .least = "0", .most = "1000000"},
    {SETTING(lag.max_files, COUNT), "1000000",
     "Files in a table beyond which its listing is given up", .least = "1", .most = "100000000"},

    DURATION(monitor.interval, "10s", "Time between a local job's heartbeats"),
    {SETTING(monitor.max_errors, COUNT), "30",
     "Failed heartbeats in a row that end a local job", .least = "1", .most = "1000000"},
    DURATION(monitor.stop_grace, "10s", "Time a plugin gets to stop before it is killed"),
    DURATION(monitor.hang_after, "10m", "Silence after which a local plugin is killed"),
    DURATION(monitor.give_up_after, "30m", "How long a job waits for a cluster that is away"),

    DURATION(spark.beat_interval, "60s", "Time between Flint's heartbeats, as set on Spark"),
    DURATION(spark.start_timeout, "10m", "Wait for a statement on Spark to show in the entry"),
    DURATION(spark.refresh_timeout, "2h", "Wait for a one-shot refresh on Spark to end"),
    DURATION(spark.probe_timeout, "30s", "Wait for Flint in `doctor --spark`, once the plugin has returned"),
    DURATION(spark.poll_interval, "1s", "Time between readings of the entry while waiting for Spark"),
    {SETTING(spark.ask_timeout, DURATION), "5s",
     "Limit for a job's manager to say how it is", .least = "10ms", .most = "2m"},

    DURATION(plugins.timeout, "10s", "Limit for a plugin to load and answer a question"),
    {SETTING(run.concurrency, COUNT), "3", "Indices worked on at once", .least = "1", .most = "64"},
    {SETTING(run.max_failures, COUNT), "3",
     "Failures after which a run over many indices stops", .least = "1", .most = "1000000"},
    {SETTING(events.max_size, SIZE), "4M",
     "Size at which the event log is rotated", .least = "1K", .most = "2G"},

    {SETTING(serve.listen, TEXT), "127.0.0.1:9788", .help = "Where `serve` has /metrics and /healthz, or none"},
    {SETTING(serve.lease, DURATION), "15s", "Silence after which another supervisor takes over",
     .least = "1s", .most = "10m"},
    DURATION(serve.settle_after, "1m", "How long a warning must last, or a problem be gone, before a notice"),
    DURATION(serve.group_within, "10m", "How long after a notice more failures with its cause join it"),
    {SETTING(history.index, TEXT), "flintop-history", .help = "The alias of the shared history's index"},
    DURATION(history.retention, "90d", "How long the shared history keeps a record"),

    {SETTING(ui.theme, TEXT), .help = "The dashboard's theme"},
    {SETTING(ui.bell, FLAG), "false", .help = "Ring the bell when an index turns critical"},
    {SETTING(ui.ascii, FLAG), "false", .help = "Draw with ASCII only"},
    {SETTING(ui.columns, TEXT), .help = "The table's columns, such as INDEX CONDITION DOCS; when unset, as many as fit"},
    {SETTING(ui.mouse, FLAG), "false", .help = "Click and scroll with the mouse, which then does not select text"},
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

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

static const char *last_word(const char *key)
{
    const char *dot = strrchr(key, '.');
    return dot ? dot + 1 : key;
}

const char *setting_suggest(const char *key)
{
    const char *best = NULL;
    size_t best_distance = 4;
    for (size_t i = 0; i < setting_count; i++) {
        size_t distance = edit_distance(key, setting_table[i].key);
        if (text_equal(last_word(key), last_word(setting_table[i].key)))
            distance = smaller(distance, 3); /* the right word in the wrong section */
        if (distance < best_distance) {
            best = setting_table[i].key;
            best_distance = distance;
        }
    }
    return best;
}
