#include "tests/support/child.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

pid_t child_of(pid_t parent)
{
    char path[64], text[32] = "";
    (void)snprintf(path, sizeof path, "/proc/%d/task/%d/children", (int)parent, (int)parent);
    FILE *children = fopen(path, "re");
    if (!children)
        return 0;
    bool found = fgets(text, sizeof text, children) != NULL;
    (void)fclose(children);
    return found ? (pid_t)strtol(text, NULL, 10) : 0;
}
