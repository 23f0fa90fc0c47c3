/* Finds a fleet's targets, and makes their commands from the files that lie beside them by
 * OSS-Fuzz's conventions. */
#pragma once

#include "fuzz/fuzzers/fuzzer.h"

typedef struct {
    char *name, *path;
    const FuzzerKind *kind; /* NULL when it is no fuzz target */
} Harness;

/* A list of Harness, sorted by name: these binaries, and the fuzz targets in these folders. */
GPtrArray *harnesses_find(const GPtrArray *paths, GPtrArray *warnings, GError **error);

typedef struct {
    GStrv words, environment;
} HarnessCommand;

void harness_command_clear(HarnessCommand *command);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(HarnessCommand, harness_command_clear)

/* How the instance in this slot fuzzes it, with NAME.dict and NAME.options. `folder` is the
 * target's own in the fleet. */
bool harness_command(const Harness *harness, const char *folder, size_t slot,
                     HarnessCommand *command, GError **error);
/* The fuzzer of that command. */
Fuzzer *harness_fuzzer(const HarnessCommand *command);
