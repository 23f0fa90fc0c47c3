#include "base/parallel.h"

#include "base/progress.h"

#include <glib.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>

#define SHOW_AFTER_US 500000
#define SHOW_EVERY_US 100000

typedef struct {
    atomic_size_t next_index, next_worker;
    size_t count;
    ParallelTask task;
    void *data;
    const char *label;
    GThread *caller;
    gint64 next_showing_us;
} Loop;

/* Only the calling thread shows progress, so that needs no lock. */
static void show_progress(Loop *loop, size_t index)
{
    if (g_thread_self() != loop->caller || g_get_monotonic_time() <= loop->next_showing_us)
        return;

    g_autofree char *text = g_strdup_printf("%s: %zu of %zu", loop->label, index, loop->count);
    progress_show(text);
    loop->next_showing_us = g_get_monotonic_time() + SHOW_EVERY_US;
}

static void *work(void *data)
{
    Loop *loop = data;
    size_t worker = atomic_fetch_add(&loop->next_worker, 1);

    while (true) {
        size_t index = atomic_fetch_add(&loop->next_index, 1);
        if (index >= loop->count)
            return NULL;

        show_progress(loop, index);
        loop->task(index, worker, loop->data);
    }
}

void parallel_for(const char *label, size_t count, size_t jobs, ParallelTask task, void *data)
{
    Loop loop = {.count = count,
                 .task = task,
                 .data = data,
                 .label = label,
                 .caller = g_thread_self(),
                 .next_showing_us = g_get_monotonic_time() + SHOW_AFTER_US};

    g_autoptr(GPtrArray) threads = g_ptr_array_new();
    for (size_t i = 1; i < MIN(jobs, count); i++)
        g_ptr_array_add(threads, g_thread_new(NULL, work, &loop));

    work(&loop);

    for (size_t i = 0; i < threads->len; i++)
        g_thread_join(threads->pdata[i]);
}

size_t parallel_cores(void)
{
    /* The call fails on a machine with more cores than the set holds. */
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return g_get_num_processors();
    return (size_t)CPU_COUNT(&allowed);
}
