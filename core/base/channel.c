#include "core/base/channel.h"

#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

#include "core/base/files.h"

#define LARGE_MESSAGE ((size_t)1 << 20)

/* The allocator would keep the copies that were made on the way, in each process that passes it on. */
static void return_memory(size_t message_length)
{
    if (message_length > LARGE_MESSAGE)
        malloc_trim(0);
}

void channel_send(int channel, const json_t *value)
{
    char *text = json_compact(value);
    size_t length = strlen(text) + 1;
    text[length - 1] = '\n';
    for (size_t done = 0; done < length;) {
        ssize_t sent = send(channel, text + done, length - done, MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR)
            break;
        done += sent > 0 ? (size_t)sent : 0;
    }
    free(text);
    return_memory(length);
}

json_t *channel_receive(int channel, int64_t deadline_ms)
{
    struct buffer line = {0};
    json_t *value = fd_read_line(&line, channel, deadline_ms) == 0 ? json_loads(line.data, 0, NULL) : NULL;
    size_t length = line.length;
    buffer_free(&line);
    return_memory(length);
    return value;
}
