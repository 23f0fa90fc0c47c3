/* Man pages and bash completion, from the option tables that --help shows. */
#pragma once

#include "cli/cli.h"

/* Each runs every command as far as its cli_parse, which then calls Cli.describe. */
GString *manual_page(const char *program, const char *summary, const Command *commands,
                     size_t count);
GString *manual_completion(const char *program, const Command *commands, size_t count);
