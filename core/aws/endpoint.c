#include "core/aws/endpoint.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <curl/curl.h>
#include <stdlib.h>
#include <string.h>

/* The services whose id, or the start of whose host name, is not their signing name. */
static const struct service {
    const char *name, *id, *host;
} services[] = {
    {"logs", "cloudwatch-logs", "logs"},
    {"sso", "sso", "portal.sso"},
    {"sso-oidc", "sso-oidc", "oidc"},
};

static struct service service_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(services); i++)
        if (text_equal(name, services[i].name))
            return services[i];
    return (struct service){name, name, name};
}

bool aws_is_label(const char *text)
{
    for (const char *at = text; at && *at; at++)
        if (!isascii(*at) || !(isalnum(*at) || *at == '-' || *at == '_'))
            return false;
    return !text_is_empty(text);
}

/* NAME.REGION.es.amazonaws.com, ID.REGION.aoss.amazonaws.com */
static char *region_in_url(const char *url)
{
    const char *end = strstr(url, ".es.amazonaws.com");
    if (!end)
        end = strstr(url, ".aoss.amazonaws.com");
    const char *dot = end ? memrchr(url, '.', (size_t)(end - url)) : NULL;
    return dot ? xstrndup(dot + 1, (size_t)(end - dot - 1)) : NULL;
}

char *aws_region(const struct aws_options *options, const struct aws_profile *profile)
{
    char *region = xstrdup(options->region);
    if (!region && options->cluster_url)
        region = region_in_url(options->cluster_url);
    if (!region)
        region = xstrdup(
            text_or(getenv("AWS_REGION"), aws_profile_setting(profile, "AWS_DEFAULT_REGION", "region")));
    if (aws_is_label(region))
        return region;
    free(region);
    return NULL;
}

/* In [services NAME], a service's value is a block of settings, which has been read as one line. */
static char *endpoint_in_services(const struct aws_profile *profile, const char *id)
{
    const json_t *section = aws_profile_section(profile, "services", aws_profile_value(profile, "services"));
    const char *at = strstr(text_or(json_text_at(section, id), ""), "endpoint_url");
    if (!at)
        return NULL;
    at += strlen("endpoint_url");
    at += strspn(at, " \t=");
    return xstrndup(at, strcspn(at, " \t"));
}

char *aws_configured_endpoint(const struct aws_profile *profile, const char *service)
{
    if (aws_profile_flag(profile, "AWS_IGNORE_CONFIGURED_ENDPOINT_URLS", "ignore_configured_endpoint_urls"))
        return NULL;
    char *variable = xasprintf("AWS_ENDPOINT_URL_%s", service_named(service).id);
    for (char *at = variable; *at; at++)
        *at = (char)(*at == '-' ? '_' : *at >= 'a' && *at <= 'z' ? *at - 'a' + 'A' : *at);
    char *url = xstrdup(text_or(getenv(variable), text_or(getenv("AWS_ENDPOINT_URL"), NULL)));
    text_lower(variable);
    if (!url)
        url = endpoint_in_services(profile, variable + strlen("AWS_ENDPOINT_URL_"));
    if (!url)
        url = xstrdup(aws_profile_value(profile, "endpoint_url"));
    if (url && text_has_suffix(url, "/"))
        url[strlen(url) - 1] = '\0';
    free(variable);
    return url;
}

char *aws_service_host(const struct aws_profile *profile, const char *service, const char *region)
{
    bool fips = aws_profile_flag(profile, "AWS_USE_FIPS_ENDPOINT", "use_fips_endpoint");
    return xasprintf("%s%s.%s.amazonaws.com%s", service_named(service).host, fips ? "-fips" : "", region,
                     text_has_prefix(region, "cn-") ? ".cn" : "");
}

static char *url_part(CURLU *url, CURLUPart which)
{
    char *part = NULL;
    curl_url_get(url, which, &part, CURLU_NO_DEFAULT_PORT);
    char *copy = xstrdup(part);
    curl_free(part);
    return copy;
}

static bool is_loopback(const char *host)
{
    struct in_addr address;
    return text_equal(host, "localhost") || text_equal(host, "[::1]") ||
           (inet_pton(AF_INET, host, &address) == 1 && ntohl(address.s_addr) >> 24 == IN_LOOPBACKNET);
}

int aws_url_parse(struct aws_url *out, const char *url, struct error *err)
{
    bool tls = strncasecmp(url, "https://", 8) == 0;
    CURLU *parsed = curl_url();
    if ((!tls && strncasecmp(url, "http://", 7) != 0) || strchr(url, '#') ||
        curl_url_set(parsed, CURLUPART_URL, url, CURLU_PATH_AS_IS) != CURLUE_OK) {
        curl_url_cleanup(parsed);
        return error_set(err, ERROR_USAGE, "the address is not a well-formed http:// or https:// URL");
    }
    char *host = url_part(parsed, CURLUPART_HOST);
    char *port = url_part(parsed, CURLUPART_PORT);
    const char *after_scheme = strstr(url, "//") + 2;
    const char *target = after_scheme + strcspn(after_scheme, "/?");
    *out = (struct aws_url){
        .host = host,
        .authority = xasprintf("%s%s%s", host, port ? ":" : "", text_or(port, "")),
        .target = xasprintf("%s%s", *target == '/' ? "" : "/", target),
        .tls = tls,
        .loopback = is_loopback(host),
    };
    free(port);
    curl_url_cleanup(parsed);
    return 0;
}

void aws_url_clear(struct aws_url *url)
{
    free(url->host);
    free(url->authority);
    free(url->target);
    *url = (struct aws_url){0};
}
