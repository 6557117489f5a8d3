#include "core/config/path.h"

#include <libgen.h>
#include <pwd.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/text.h"

char *path_home(void)
{
    const char *home = getenv("HOME");
    if (!text_is_empty(home))
        return xstrdup(home);
    struct passwd account;
    struct passwd *found = NULL;
    char storage[4096];
    bool known = getpwuid_r(getuid(), &account, storage, sizeof storage, &found) == 0 && found;
    return xstrdup(known ? found->pw_dir : "/");
}

char *path_absolute(const char *path, const char *folder)
{
    if (path[0] == '/')
        return xstrdup(path);
    bool at_home = text_has_prefix(path, "~/");
    char *base = at_home ? path_home() : folder ? xstrdup(folder) : getcwd(NULL, 0);
    char *whole = xasprintf("%s/%s", text_or(base, "."), path + (at_home ? 2 : 0));
    free(base);
    return whole;
}

int path_check_writable(const char *folder, struct error *err)
{
    char *copy = xstrdup(folder);
    char *nearest = copy;
    struct stat status = {0};
    while (stat(nearest, &status) < 0 && !text_equal(nearest, "/") && !text_equal(nearest, "."))
        nearest = dirname(nearest);
    int rc = 0;
    if (!S_ISDIR(status.st_mode))
        rc = error_set(err, ERROR_REFUSED, "%s is not a folder", nearest);
    else if (access(nearest, W_OK | X_OK) < 0)
        rc = error_set(err, ERROR_REFUSED, "%s is not writable", nearest);
    free(copy);
    return rc;
}
