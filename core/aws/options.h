/* What flintop's own settings say about AWS. The rest comes from the environment and the shared files. */
#ifndef FLINTOP_AWS_OPTIONS_H
#define FLINTOP_AWS_OPTIONS_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* {0} behaves as the AWS CLI does with no arguments. Whoever takes these copies the text. */
struct aws_options {
    const char *profile;            /* as --profile: it also hides credentials in the environment */
    const char *credential_process; /* beats every other source */
    const char *process_output;     /* what that command printed earlier, which is used while it lasts */
    const char *region;
    const char *cluster_url; /* without `region`, the one in an AWS host name beats the environment's */
    bool read_only;
    int64_t timeout_ms;           /* 0: 30 s */
    const atomic_bool *cancelled; /* once it is true, requests end with ERROR_CANCELLED; may be NULL */
};

#endif
