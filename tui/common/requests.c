#include "tui/common/requests.h"

#include <stdlib.h>

void requests_free(struct request *requests, size_t count)
{
    for (size_t i = 0; i < count; i++)
        request_clear(&requests[i]);
    free(requests);
}

int ack_duration_parse(int64_t *out_ms, const char *text, struct error *err)
{
    *out_ms = 0;
    return text_equal(text, "0") ? 0 : duration_parse(out_ms, text, err);
}
