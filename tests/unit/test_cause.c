#include "core/job/job.h"
#include "core/model/cause.h"
#include "tests/support/support.h"

#define BULK "failure in bulk execution:\n[0]: index [flint_a], id [m0], message [OpenSearchException[type="
#define S3 "com.amazonaws.services.s3.model.AmazonS3Exception: "

static const struct {
    const char *id;
    enum outlook outlook;
    const char *error;
} errors[] = {
    {"none", OUTLOOK_UNKNOWN, NULL},
    {"none", OUTLOOK_UNKNOWN, ""},
    {"block", OUTLOOK_HELPS,
     BULK "cluster_block_exception, reason=blocked by: [FORBIDDEN/8/index write (api)];]]]"},
    {"block", OUTLOOK_HELPS, "blocked by: [FORBIDDEN/5/index read-only (api)]"},
    {"disk", OUTLOOK_HELPS,
     BULK "cluster_block_exception, reason=[FORBIDDEN/12/index read-only / allow delete"},
    {"disk", OUTLOOK_HELPS,
     "blocked by: [FORBIDDEN/8/index write (api), TOO_MANY_REQUESTS/12/disk usage exceeded]"},
    {"closed", OUTLOOK_HELPS, "HTTP 400: index_closed_exception: closed"},
    {"memory", OUTLOOK_HELPS, BULK "circuit_breaking_exception, reason=[parent] Data too large"},
    {"overload", OUTLOOK_HELPS, BULK "opensearch_rejected_execution_exception, reason=queue capacity"},
    {"network", OUTLOOK_HELPS, "java.net.ConnectException: Connection refused"},
    {"network", OUTLOOK_HELPS, "java.net.SocketTimeoutException: 60,000 milliseconds timeout on connection"},
    {"network", OUTLOOK_HELPS, "reading s3://logs/part-403.json: Connection timed out"},
    {"network", OUTLOOK_HELPS, "the cluster was unreachable for 30 beats"},
    {"s3-busy", OUTLOOK_HELPS,
     S3 "Internal Error (Service: Amazon S3; Status Code: 500; Error Code: InternalError"},
    {"s3-busy", OUTLOOK_HELPS,
     "S3Exception: Reduce your rate (Service: S3, Status Code: 503, Request ID: A404B)"},
    {"s3-busy", OUTLOOK_HELPS, S3 "(Service: Amazon S3; Status Code: 503; Extended Request ID: x+403/y)"},
    {"s3-denied", OUTLOOK_FUTILE, S3 "Forbidden (Service: Amazon S3; Status Code: 403"},
    {"s3-denied", OUTLOOK_FUTILE, "{\"message\":\"Fail to read data from S3.\",\"statusCode\":\"403\"}"},
    {"s3-missing", OUTLOOK_FUTILE, S3 "Not Found (Service: Amazon S3; Status Code: 404"},
    {"permission", OUTLOOK_FUTILE,
     BULK "security_exception, reason=no permissions for [indices:data/write/bulk]"},
    {"too-large", OUTLOOK_FUTILE, "status line [HTTP/1.1 413 Request Entity Too Large]"},
    {"too-large", OUTLOOK_FUTILE, "HTTP 413"},
    {"mapping", OUTLOOK_FUTILE, BULK "mapper_parsing_exception, reason=failed to parse 'connection refused'"},
    {"fields", OUTLOOK_FUTILE, BULK "mapper_parsing_exception, reason=Limit of total fields [1000] exceeded"},
    {"iceberg", OUTLOOK_FUTILE, "Cannot process overwrite snapshot: 4135, to ignore overwrites, set ..."},
    {"iceberg", OUTLOOK_FUTILE, "Cannot process delete snapshot: 403"},
    {"checkpoint", OUTLOOK_FUTILE,
     "Error reading delta file s3://b/state/0/1/7.delta of HDFSStateStoreProvider"},
    {"checkpoint", OUTLOOK_FUTILE,
     "FileNotFoundException: No such file or directory 's3://b/checkpoint/offsets/3'"},
    {"checkpoint", OUTLOOK_FUTILE,
     "the checkpoint /var/cp/flintop-x.checkpoint is damaged: part of it is missing"},
    {"duplicate", OUTLOOK_HARMS,
     "Multiple streaming queries are concurrently using s3://b/checkpoint/offsets"},
    {"deleted", OUTLOOK_FUTILE, "the data index was deleted"},
    {"killed", OUTLOOK_HELPS, "the plugin was killed by SIGKILL"},
    {"killed", OUTLOOK_HELPS, JOB_TERMINATED},
    {"cancelled", OUTLOOK_HELPS, JOB_CANCELLED},
    {"crash", OUTLOOK_UNKNOWN, "the plugin was killed by SIGSEGV"},
    {"source", OUTLOOK_FUTILE, "/data/people/a.csv, line 3, column age: 'connection refused' is not an int"},
    {"duplicate", OUTLOOK_HARMS, "Concurrent update to the log. Multiple streaming jobs detected for 1"},
    {"source", OUTLOOK_FUTILE, "For input string: \"xx\""},
    {"source", OUTLOOK_FUTILE,
     "Encountered error while reading file file:///srv/flint-data/a/bad.csv. Details:"},
    {"source", OUTLOOK_FUTILE,
     "[MALFORMED_RECORD_IN_PARSING.WITHOUT_SUGGESTION] Malformed records are detected in record parsing"},
    {"source", OUTLOOK_FUTILE,
     "the driver exited with status 1: java.lang.NumberFormatException: For input string: \"xx\""},
    {"s3-busy", OUTLOOK_HELPS,
     "Encountered error while reading file s3://b/a.csv. Details: (Service: Amazon S3; Status Code: 503"},
    {"checkpoint", OUTLOOK_FUTILE,
     "Log file was malformed: failed to read correct log version from garbage."},
    {"watermark", OUTLOOK_FUTILE,
     "requirement failed: watermark delay is required for auto refresh and incremental refresh"},
    {"killed", OUTLOOK_HELPS, "the driver was killed by signal 9 (Killed)"},
    {"killed", OUTLOOK_HELPS, "the driver exited with status 137"},
    {"killed", OUTLOOK_HELPS,
     "no heartbeat for 30s, and the command has ended: spark-submit was ended by signal 9 (Killed)"},
    {"crash", OUTLOOK_UNKNOWN, "the driver was killed by signal 11 (Segmentation fault)"},
    {"exited", OUTLOOK_UNKNOWN, "the driver exited with status 1"},
    {"exited", OUTLOOK_UNKNOWN, "no heartbeat for 3m, and the driver exited with status 0"},
    {"silent", OUTLOOK_HELPS, "no heartbeat for 3m, and the command that started the job has ended"},
    {"hung", OUTLOOK_UNKNOWN, "the plugin hung: no sign of life for 10m (monitor.hang_after)"},
    {"overload", OUTLOOK_HELPS, "HTTP 403: 403 Request throttled due to too many requests"},
    {"overload", OUTLOOK_HELPS, "status line [HTTP/1.1 429 Too Many Requests]"},
    {"permission", OUTLOOK_FUTILE,
     "User: arn:aws:sts::1:assumed-role/job is not authorized to perform: es:ESHttpPost"},
    {"fields", OUTLOOK_FUTILE, "Limit of mapping depth [20] has been exceeded due to object field [a.b]"},
    {"long-value", OUTLOOK_FUTILE, "Document contains at least one immense term in field=\"message\""},
    {"shard-limit", OUTLOOK_FUTILE,
     "this action would add [2] total shards, but this cluster currently has [1000]/[1000] maximum "
     "shards open"},
    {"shard-full", OUTLOOK_FUTILE, "number of documents in the index cannot exceed 2147483519"},
    {"snapshot-gone", OUTLOOK_FUTILE,
     "Cannot load current offset at snapshot 41, the snapshot was expired or removed"},
    {"expired", OUTLOOK_HELPS,
     "[HTTP/1.1 403 Forbidden] The security token included in the request is expired"},
    {"expired", OUTLOOK_HELPS,
     "The provided token has expired. (Service: Amazon S3; Status Code: 400; Error Code: ExpiredToken"},
    {"credentials", OUTLOOK_FUTILE, "Unable to load AWS credentials from any provider in the chain"},
    {"throttled", OUTLOOK_HELPS,
     "Rate exceeded (Service: AWSGlue; Status Code: 400; Error Code: ThrottlingException"},
    {"lake-formation", OUTLOOK_FUTILE,
     "Insufficient Lake Formation permission(s) on logs (Service: AWSGlue; Error Code: "
     "AccessDeniedException"},
    {"lake-formation", OUTLOOK_FUTILE,
     "lakeformation.model.AccessDeniedException: Access is not allowed. (Service: LakeFormation"},
    {"kms", OUTLOOK_FUTILE,
     "job is not authorized to perform: kms:Decrypt (Service: Amazon S3; Status Code: 403"},
    {"glue-denied", OUTLOOK_FUTILE, "Access denied in AWS Glue service. Please check permissions."},
    {"no-table", OUTLOOK_FUTILE,
     "[TABLE_OR_VIEW_NOT_FOUND] The table or view `glue`.`db`.`t` cannot be found."},
    {"no-table", OUTLOOK_FUTILE, "Table glue.db.t is not found"},
    {"schema", OUTLOOK_FUTILE,
     "[UNRESOLVED_COLUMN.WITH_SUGGESTION] A column with name `age` cannot be resolved."},
    {"definition", OUTLOOK_FUTILE, "requirement failed: Checkpoint location is required"},
    {"syntax", OUTLOOK_FUTILE, "[PARSE_SYNTAX_ERROR] Syntax error at or near 'RECOVER'.(line 1, pos 0)"},
    {"classpath", OUTLOOK_FUTILE, "java.lang.ClassNotFoundException: org.apache.hadoop.fs.s3a.S3AFileSystem"},
    {"s3-archived", OUTLOOK_FUTILE, "(Service: Amazon S3; Status Code: 403; Error Code: InvalidObjectState"},
    {"s3-missing", OUTLOOK_FUTILE,
     "java.io.FileNotFoundException: No such file or directory: s3a://logs/a.json"},
    {"file-denied", OUTLOOK_FUTILE, "No sufficient permission to access the checkpoint location s3://b/cp"},
    {"file-missing", OUTLOOK_FUTILE, "[PATH_NOT_FOUND] Path does not exist: file:/srv/logs."},
    {"unavailable", OUTLOOK_HELPS, "unavailable_shards_exception: [flint_a][0] primary shard is not active"},
    {"conflict", OUTLOOK_HELPS, "Index state [deleting] doesn't satisfy precondition"},
    {"disabled", OUTLOOK_HELPS, "Datasource glue is disabled."},
    {"job-limit", OUTLOOK_HELPS, "domain concurrent refresh job can not exceed 5"},
    {"capacity", OUTLOOK_HELPS,
     "Worker could not be allocated as the application has exceeded maximumCapacity settings"},
    {"oom", OUTLOOK_FUTILE, "Java heap space"},
    {"oom", OUTLOOK_FUTILE,
     "ExecutorLostFailure (executor 2 exited) Reason: Container killed by YARN for exceeding memory "
     "limits."},
    {"no-space", OUTLOOK_HELPS, "java.io.IOException: No space left on device"},
    {"executor", OUTLOOK_HELPS,
     "Lost task 0.3 in stage 1.0: ExecutorLostFailure (executor 2 exited) Reason: Connection reset"},
    {"time-limit", OUTLOOK_FUTILE, "Job run exceeded the execution timeout of 720 minutes"},
    {"tls", OUTLOOK_FUTILE, "unable to find valid certification path to requested target"},
    {"network", OUTLOOK_HELPS, "search-logs.example.com: Name or service not known"},
    {"network", OUTLOOK_HELPS, "listener timeout after waiting for [30000] ms"},
    {"killed", OUTLOOK_HELPS, "Container exited with a non-zero exit code 137"},
    {"location", OUTLOOK_HELPS, "/mnt/logs is gone, so the index is left as it is"},
    {"wrong-log", OUTLOOK_FUTILE, "Index state [empty] doesn't satisfy precondition"},
    {"source", OUTLOOK_FUTILE, "cannot read file:///srv/a.csv: odd"},
    {"exited", OUTLOOK_UNKNOWN, "the driver died without saying why"},
    {"gave-up", OUTLOOK_HELPS, "the stream stopped by itself, as Flint does when its data index is deleted"},
    {"other", OUTLOOK_UNKNOWN, "NullPointerException in task 413 of s3://bucket/500"},
    {"other", OUTLOOK_UNKNOWN, "status 4130"},
};

static void each_error_finds_its_most_specific_cause(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(errors); i++) {
        const struct cause *cause = cause_of(errors[i].error);
        if (!text_equal(cause->id, errors[i].id) || cause->outlook != errors[i].outlook)
            FAIL_TEST("\"%s\" is %s, not %s", text_or(errors[i].error, ""), cause->id, errors[i].id);
    }
}

static void every_cause_has_an_example(void **state)
{
    (void)state;
    for (size_t at = 0; cause_at(at); at++) {
        bool covered = text_equal(cause_at(at)->id, "passing") || text_equal(cause_at(at)->id, "lasting");
        for (size_t i = 0; i < COUNT_OF(errors); i++)
            covered |= text_equal(cause_at(at)->id, errors[i].id);
        if (!covered)
            FAIL_TEST("no example of %s", cause_at(at)->id);
    }
}

static void the_jobs_own_word_counts_where_the_table_is_silent(void **state)
{
    (void)state;
    char odd[] = "odd", blocked[] = "FORBIDDEN/8", helps[] = "helps", futile[] = "futile";
    assert_int_equal(cause_of_entry(NULL, &(struct entry){.error = odd, .retry = helps})->outlook,
                     OUTLOOK_HELPS);
    assert_int_equal(cause_of_entry(NULL, &(struct entry){.error = odd, .retry = futile})->outlook,
                     OUTLOOK_FUTILE);
    assert_string_equal(cause_of_entry(NULL, &(struct entry){.error = odd})->id, "other");
    assert_string_equal(cause_of_entry(NULL, &(struct entry){.error = blocked, .retry = futile})->id,
                        "block");
}

static void a_cause_that_is_still_there_is_named(void **state)
{
    (void)state;
    assert_null(cause_still_there(&(struct index_row){.data.health = HEALTH_YELLOW}));
    ASSERT_CONTAINS(cause_still_there(&(struct index_row){.data.blocks = BLOCK_WRITE}), "write block");
    ASSERT_CONTAINS(cause_still_there(&(struct index_row){.data.blocks = BLOCK_DISK_FULL}), "disk");
    ASSERT_CONTAINS(cause_still_there(&(struct index_row){.data.closed = true}), "closed");
    ASSERT_CONTAINS(cause_still_there(&(struct index_row){.data.health = HEALTH_RED}), "red");
    ASSERT_CONTAINS(cause_still_there(&(struct index_row){.log_blocks = BLOCK_WRITE}), "log");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_error_finds_its_most_specific_cause),
        cmocka_unit_test(every_cause_has_an_example),
        cmocka_unit_test(the_jobs_own_word_counts_where_the_table_is_silent),
        cmocka_unit_test(a_cause_that_is_still_there_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
