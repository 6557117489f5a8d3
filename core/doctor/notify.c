#include "core/doctor/notify.h"

#include "core/supervise/policy.h"
#include "core/supervise/receiver.h"

static void test_receiver(struct diagnosis *diagnosis, const struct receiver *receiver,
                          const struct settings *settings)
{
    struct error err;
    if (receiver_test(receiver, settings, &err) < 0)
        diagnosis_add(diagnosis, FINDING_PROBLEM, "notify", "Correct its section in the config file.",
                      "%s: %s", receiver->section.name, err.message);
    else
        diagnosis_add(diagnosis, FINDING_OK, "notify", NULL, "%s took a test notice, and its end",
                      receiver->section.name);
}

void check_notices(struct diagnosis *diagnosis, const struct settings *settings)
{
    struct receivers receivers = {0};
    struct policies policies = {0};
    struct error err;
    if (policies_load(&policies, settings, &err) < 0 || receivers_load(&receivers, settings, &err) < 0)
        diagnosis_add(diagnosis, FINDING_PROBLEM, "notify", "`flintop serve` will not start with this.", "%s",
                      err.message);
    else if (!receivers.count)
        diagnosis_add(diagnosis, FINDING_PROBLEM, "notify", "Add a [notify NAME] section to the config file.",
                      "there is nobody to notify");
    else
        for (size_t i = 0; i < receivers.count; i++)
            test_receiver(diagnosis, &receivers.items[i], settings);
    receivers_free(&receivers);
    policies_free(&policies);
}
