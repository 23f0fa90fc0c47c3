#include "base/progress.h"

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

static bool is_enabled, is_shown;

void progress_enable(void)
{
    is_enabled = isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

void progress_show(const char *text)
{
    struct winsize size = {0};
    if (!is_enabled || (!*text && !is_shown))
        return;
    ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
    fprintf(stderr, "\r\033[K%.*s", size.ws_col ? size.ws_col - 1 : 200, text);
    is_shown = *text;
}
