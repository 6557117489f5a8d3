#include "core/base/backoff.h"

#include "core/base/clock.h"
#include "core/base/encoding.h"

#define FIRST_BACKOFF_MS 100
#define LONGEST_BACKOFF_MS (5 * SECOND_MS)

int64_t backoff_ms(int tries)
{
    int64_t ceiling = FIRST_BACKOFF_MS;
    for (int i = 1; i < tries && ceiling < LONGEST_BACKOFF_MS; i++)
        ceiling *= 2;
    if (ceiling > LONGEST_BACKOFF_MS)
        ceiling = LONGEST_BACKOFF_MS;
    return ceiling / 2 + random_below((unsigned)ceiling / 2);
}
