/* One `vpfuzz fleet`: it joins a call, has its workers spend the budget, and leaves. */
#pragma once

#include "fuzz/fleet/fleet.h"
#include "fuzz/fleet/state_file.h"

/* How a task has ended. */
typedef struct {
    bool is_interrupted;
    bool others_go_on; /* else it is the last, and writes the reports */
    char *failure;     /* of the first worker that failed, or NULL */
} TaskEnd;

typedef struct {
    const Fleet *fleet;
    StateFile *state_file;
    FleetState *state; /* as the task leaves it; NULL until it has worked */
    TaskEnd end;
} Task;

/* Joins the tasks that were started alike, or waits for those of another call to end. */
Task *task_join(const Fleet *fleet, GError **error);
void task_free(Task *task);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Task, task_free)

/* SIGINT and SIGTERM end it early. The last task then holds the state until it leaves, so that
 * nothing comes between its result and its reports. */
bool task_work(Task *task, GPtrArray *warnings, GError **error);
/* For the last task, once it has written every report. Only then are its bugs new no longer. */
bool task_note_reported(Task *task, GError **error);
