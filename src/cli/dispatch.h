/* The main function of every program: runs the command that the arguments name. */
#pragma once

#include "cli/cli.h"

/* Returns the exit status. */
int cli_main(const char *program, const char *summary, const Command *commands, size_t count,
             int argc, char **argv);
