/* The tables of docs/log-tables.md, on made-up samples of each log. */
#include "core/base/json.h"
#include "tests/unit/fake_host.h"
#include "tests/unit/sql_helpers.h"

/* Compresses `text`, with ` for each double quote, as the one file of the page's table `name`. It is read
 * with every column, and then with those in `shown`, whose documents must be `expected`. */
static struct fake *check_log(struct sandbox *box, const char *name, const char *text, const char *shown,
                              const char *expected)
{
    const char *page = sandbox_read(box, sandbox_source(box, "docs/log-tables.md"));
    const char *start = strstr(page, sandbox_text(box, "CREATE TABLE lake.logs.%s (", name));
    assert_non_null(start);
    json_t *table = table_of(box, sandbox_text(box, "%.*s", (int)(strstr(start, "```") - start), start));
    const char *columns = "", *options = "", *key = NULL;
    json_t *value = NULL;
    size_t i = 0;
    json_array_foreach(json_object_get(table, "columns"), i, value)
    {
        columns = sandbox_text(box, "%s%s%s %s", columns, i ? "," : "", json_text_at(value, "columnName"),
                               json_text_at(value, "columnType"));
    }
    json_object_foreach(json_object_get(table, "options"), key, value)
    {
        options = sandbox_text(box, "%s%s%s=%s", options, *options ? "&" : "", key, json_string_value(value));
    }
    struct fake *fake = fake_new(box, json_text_at(table, "using"), columns, options);
    fake_append_zipped(fake, "access.log.gz", sandbox_replace(box, text, "`", "\""));
    fake_run_ok(fake, REFRESHER_FULL);
    fake_index(fake, shown);
    fake_run_ok(fake, REFRESHER_FULL);
    ASSERT_DOCUMENTS(fake, expected);
    return fake;
}

#define MORNING "`2031-03-04T10:15:00.000000+0000`"

static void vpc_flow(void **state)
{
    check_log(
        *state, "vpc_flow",
        "version account-id interface-id srcaddr dstaddr srcport dstport protocol packets bytes start end "
        "action "
        "log-status\n"
        "2 011122223333 eni-0a1 10.0.0.5 2001:db8::7 49761 443 6 20 4249 1930385700 1930385760 ACCEPT OK\n"
        "2 011122223333 eni-0a1 - - - - - - - 1930385700 1930385760 - NODATA\n",
        "account_id dstaddr bytes end log_status",
        "[{`account_id`:`011122223333`,`dstaddr`:`2001:db8::7`,`bytes`:4249,`end`:1930385760,`log_status`:`"
        "OK`},"
        "{`account_id`:`011122223333`,`end`:1930385760,`log_status`:`NODATA`}]");
}

static void cloudtrail(void **state)
{
    check_log(
        *state, "cloudtrail",
        "{`Records`:[{`eventVersion`:`1.10`,`userIdentity`:{`type`:`AssumedRole`,`sessionContext`:{`"
        "attributes`:{"
        "`creationDate`:`2031-03-04T10:00:00Z`,`mfaAuthenticated`:`false`}}},`eventTime`:`2031-03-04T10:15:"
        "00Z`,"
        "`eventName`:`GetObject`,`requestParameters`:{`key`:`a b`},`responseElements`:null,`readOnly`:true,"
        "`resources`:[{`type`:`AWS::S3::Object`,`ARN`:`arn:aws:s3:::b/a "
        "b`}],`tlsDetails`:{`tlsVersion`:`TLSv1.3`}},"
        "{`eventName`:`ConsoleLogin`,`errorMessage`:`Failed authentication`,`requestParameters`:null}]}",
        "eventTime eventName userIdentity.sessionContext.attributes.mfaAuthenticated requestParameters "
        "resources",
        "[{`eventTime`:" MORNING ",`eventName`:`GetObject`,`userIdentity`:{`sessionContext`:{`attributes`:{"
        "`mfaAuthenticated`:false}}},`requestParameters`:`{\\`key\\`:\\`a b\\`}`,`resources`:[{`ARN`:"
        "`arn:aws:s3:::b/a b`,`type`:`AWS::S3::Object`}]},{`eventName`:`ConsoleLogin`}]");
}

static void waf(void **state)
{
    check_log(
        *state, "waf",
        "{`timestamp`:1930385700123,`formatVersion`:1,`terminatingRuleId`:`Common`,`action`:`BLOCK`,"
        "`terminatingRuleMatchDetails`:[],`ruleGroupList`:[{`ruleGroupId`:`g1`,`terminatingRule`:null,"
        "`excludedRules`:null},{`ruleGroupId`:`g2`,`terminatingRule`:{`ruleId`:`NoAgent`,`action`:`BLOCK`}}],"
        "`responseCodeSent`:null,`httpRequest`:{`clientIp`:`192.0.2.7`,`headers`:[{`name`:`Host`,`value`:`a."
        "test`}],"
        "`uri`:`/`,`args`:``}}\n",
        "timestamp action ruleGroupList httpRequest.headers",
        "[{`timestamp`:1930385700123,`action`:`BLOCK`,`ruleGroupList`:[{`ruleGroupId`:`g1`},{`ruleGroupId`:`"
        "g2`,"
        "`terminatingRule`:{`ruleId`:`NoAgent`,`action`:`BLOCK`}}],`httpRequest`:{`headers`:[{`name`:`Host`,"
        "`value`:`a.test`}]}}]");
}

static void load_balancer(void **state)
{
    struct fake *fake =
        check_log(*state, "alb",
                  "h2 2031-03-04T10:15:00.000000Z app/shop/50d 192.0.2.7:2817 10.0.0.1:80 0.001 0.048 0.000 "
                  "200 200 34 366 "
                  "`GET https://a.test:443/?q=a,b HTTP/2.0` `Mozilla/5.0 (X11; Linux)` "
                  "TLS_AES_128_GCM_SHA256 TLSv1.3 arn:tg "
                  "`Root=1-58` `a.test` `arn:cert` 1 2031-03-04T10:14:59.950000Z `waf,forward` `-` `-` "
                  "`10.0.0.1:80` `200` `-` `-` "
                  "TID_1a `-` `-` `-`\n"
                  "http 2031-03-04T10:15:00.000000Z app/shop/50d 192.0.2.8:9 - -1 -1 -1 400 - 0 272 `- "
                  "http://a.test:80- -` `-` - - "
                  "- `-` `-` `-` - 2031-03-04T10:15:00.000000Z `-` `-` `-` `-` `-` `Severe` `BadMethod` "
                  "TID_2b `-` `-` `-`\n",
                  "time target_processing_time target_status_code user_agent conn_trace_id",
                  "[{`time`:" MORNING ",`target_processing_time`:0.048,`target_status_code`:200,`user_agent`:"
                  "`Mozilla/5.0 (X11; Linux)`,`conn_trace_id`:`TID_1a`},{`time`:" MORNING
                  ",`target_processing_time`:-1.0,`conn_trace_id`:`TID_2b`}]");
    ASSERT_CONTAINS(fake->warnings, "the rows have 33 fields and the table has 30 columns");
}

static void cloudfront(void **state)
{
    const char *row =
        "2031-03-04 10:15:00 OSL50-C1 392 192.0.2.7 GET d1.cloudfront.test /a`b 206 - Mozilla/5.0%20(X11) - "
        "- "
        "Hit SOX4== a.test https 23 0.001 - TLSv1.3 TLS_AES_128_GCM_SHA256 Hit HTTP/2.0 - - 11040 0.001 Hit "
        "text/html 78 0 77\n";
    check_log(
        *state, "cloudfront",
        sandbox_text(*state, "#Version: 1.0\n#Fields: date time x-edge-location\n%s",
                     sandbox_replace(*state, row, " ", "\t")),
        "date time cs_uri_stem sc_status cs_referer sc_range_end",
        "[{`date`:`2031-03-04`,`time`:`10:15:00`,`cs_uri_stem`:`/a\\`b`,`sc_status`:206,`sc_range_end`:77}]");
}

static void s3_access(void **state)
{
    check_log(
        *state, "s3_access",
        "79a5 photos [04/Mar/2031:10:15:00 +0000] 192.0.2.7 arn:user 3E57 REST.GET.OBJECT a%2520b.jpg "
        "`GET /a%20b.jpg HTTP/1.1` 404 NoSuchKey 113 - 7 - `-` `aws-cli/2.15 Python/3.11` - s9lz= SigV4 "
        "TLS_AES_128_GCM_SHA256 AuthHeader photos.s3.test TLSv1.3 - Yes eu-north-1\n",
        "time request_uri http_status object_size user_agent acl_required",
        "[{`time`:" MORNING ",`request_uri`:`GET /a%20b.jpg HTTP/1.1`,`http_status`:404,`user_agent`:"
        "`aws-cli/2.15 Python/3.11`,`acl_required`:`Yes`}]");
}

static void nginx(void **state)
{
    check_log(*state, "nginx",
              "192.0.2.7 - ada [04/Mar/2031:10:15:00 +0000] `GET /a HTTP/1.1` 200 612 `https://a.test/` "
              "`curl/8.5 \\x22x`\n"
              "2001:db8::7 - - [04/Mar/2031:10:15:00 +0000] `` 400 0 `-` `-`\n",
              "remote_user time request status user_agent",
              "[{`remote_user`:`ada`,`time`:" MORNING
              ",`request`:`GET /a HTTP/1.1`,`status`:200,`user_agent`:"
              "`curl/8.5 \\\\x22x`},{`time`:" MORNING ",`request`:``,`status`:400}]");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        OFFLINE_TEST(vpc_flow),   OFFLINE_TEST(cloudtrail), OFFLINE_TEST(waf),   OFFLINE_TEST(load_balancer),
        OFFLINE_TEST(cloudfront), OFFLINE_TEST(s3_access),  OFFLINE_TEST(nginx),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
