/* Tells a report's format by its content, and hands it to that format's reader. */
#pragma once

#include "predict/findings/report.h"

Report *report_read(const char *path, GError **error);
/* `text` ends in a NUL, and `name` stands for it in messages. */
Report *report_parse(const char *name, const char *text, size_t length, GError **error);
