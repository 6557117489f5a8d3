#include "core/base/channel.h"

#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "core/base/files.h"

#define LARGE_MESSAGE ((size_t)1 << 20)

union control {
    struct cmsghdr header;
    char room[CMSG_SPACE(sizeof(int))];
};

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

/* A descriptor can travel only with data, so one byte goes with it. */
void channel_send_fd(int channel, int fd)
{
    char byte = 0;
    union control control;
    memset(&control, 0, sizeof control);
    struct msghdr message = {.msg_iov = &(struct iovec){&byte, 1}, .msg_iovlen = 1};
    if (fd >= 0) {
        control.header = (struct cmsghdr){
            .cmsg_len = CMSG_LEN(sizeof fd), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
        memcpy(CMSG_DATA(&control.header), &fd, sizeof fd);
        message.msg_control = &control;
        message.msg_controllen = sizeof control;
    }
    (void)TEMP_FAILURE_RETRY(sendmsg(channel, &message, MSG_NOSIGNAL));
}

int channel_receive_fd(int *fd, int channel)
{
    char byte = 0;
    union control control;
    struct msghdr message = {.msg_iov = &(struct iovec){&byte, 1},
                             .msg_iovlen = 1,
                             .msg_control = &control,
                             .msg_controllen = sizeof control};
    if (TEMP_FAILURE_RETRY(recvmsg(channel, &message, MSG_CMSG_CLOEXEC)) != 1 ||
        message.msg_flags & MSG_CTRUNC)
        return -1;
    *fd = -1;
    if (CMSG_FIRSTHDR(&message))
        memcpy(fd, CMSG_DATA(&control.header), sizeof *fd);
    return 0;
}
