#include "tests/support/node.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/support/check.h"

const char *test_node_url(void)
{
    const char *url = getenv("FLINTOP_TEST_URL");
    if (!url)
        FAIL_TEST("this test needs OpenSearch: run it with make test, or set FLINTOP_TEST_URL");
    int end = 0;
    sscanf(url, "http://127.0.0.1:%*[0-9]%n", &end);
    sscanf(url, "https://127.0.0.1:%*[0-9]%n", &end);
    sscanf(url, "http://localhost:%*[0-9]%n", &end);
    if (end == 0 || url[end])
        FAIL_TEST("FLINTOP_TEST_URL must be http://127.0.0.1:PORT, not %s", url);
    return url;
}

bool test_node_is_ours(void)
{
    return getenv("FLINTOP_TEST_NODE") != NULL;
}

const char *test_node_folder(void)
{
    if (!test_node_is_ours())
        FAIL_TEST("this test needs a node of its own: run it with make interop or make faults");
    return getenv("FLINTOP_TEST_NODE");
}

bool test_faults_in_full(void)
{
    const char *extent = getenv("FLINTOP_TEST_FAULTS");
    return extent && strcmp(extent, "full") == 0;
}

unsigned test_seed(void)
{
    const char *given = getenv("FLINTOP_TEST_SEED");
    return given && *given ? (unsigned)strtoul(given, NULL, 10) : 1;
}
