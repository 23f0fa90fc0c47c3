#include "base/progress.h"

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define CLEAR_LINE "\r\033[K"
#define DEFAULT_COLUMNS 200

static bool is_enabled, is_shown;

void progress_enable(void)
{
    is_enabled = isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

void progress_show(const char *text)
{
    if (!is_enabled || (!*text && !is_shown))
        return;

    /* A line that wraps could not be replaced. */
    struct winsize size = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
    int columns = size.ws_col ? size.ws_col - 1 : DEFAULT_COLUMNS;

    fprintf(stderr, CLEAR_LINE "%.*s", columns, text);
    is_shown = *text != '\0';
}
