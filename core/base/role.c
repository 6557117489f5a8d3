#include "core/base/role.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "core/base/channel.h"
#include "core/base/files.h"
#include "core/base/process.h"

MUST_CHECK static int write_to_log(const char *folder, struct error *err)
{
    char *path = xasprintf("%s/log", folder);
    int log = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
    int rc = log < 0 || dup2(log, STDOUT_FILENO) < 0 || dup2(log, STDERR_FILENO) < 0
                 ? error_errno(err, "cannot write %s", path)
                 : 0;
    if (log >= 0)
        close(log);
    free(path);
    return rc;
}

MUST_CHECK static int detach(const char *folder, struct error *err)
{
    if (write_to_log(folder, err) < 0)
        return -1;
    pid_t pid = fork();
    if (pid < 0)
        return error_errno(err, "cannot fork");
    if (pid > 0)
        _exit(0);
    setsid();
    char *path = xasprintf("%s/pid", folder);
    char *text = xasprintf("%d\n", (int)getpid());
    int rc = file_swap(path, text, strlen(text), err);
    free(text);
    free(path);
    return rc;
}

int role_begin(json_t **input, struct error *err)
{
    prctl(PR_SET_NAME, "flintop");
    bool connected = fcntl(PROCESS_LOCK_FD, F_SETFD, FD_CLOEXEC) == 0 &&
                     fcntl(PROCESS_CHANNEL_FD, F_SETFD, FD_CLOEXEC) == 0;
    json_t *envelope = connected ? channel_receive(PROCESS_CHANNEL_FD, INT64_MAX) : NULL;
    if (!envelope)
        return error_set(err, ERROR_USAGE, "%s is for flintop's own use", PROCESS_INTERNAL_FLAG);
    int rc = 0;
    const char *folder = json_text_at(envelope, "folder");
    if (folder) {
        rc = detach(folder, err);
        json_t *answer = json_pack("{s:o}", "problem", json_text(rc < 0 ? err->message : NULL));
        role_answer(answer);
        json_decref(answer);
    }
    if (rc == 0)
        *input = json_incref(json_object_get(envelope, "input"));
    json_decref(envelope);
    return rc;
}

void role_disown_lock(void)
{
    close(PROCESS_LOCK_FD);
}

void role_answer(const json_t *answer)
{
    channel_send(PROCESS_CHANNEL_FD, answer);
    close(PROCESS_CHANNEL_FD);
}
