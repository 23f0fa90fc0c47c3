#include "base/parallel.h"

#include <glib.h>
#include <stdatomic.h>

typedef struct {
    atomic_size_t next_index, next_worker;
    size_t count;
    ParallelTask task;
    void *data;
} Loop;

static void *work(void *data)
{
    Loop *loop = data;
    size_t worker = loop->next_worker++;
    for (size_t index; (index = loop->next_index++) < loop->count;)
        loop->task(index, worker, loop->data);
    return NULL;
}

void parallel_for(size_t count, size_t jobs, ParallelTask task, void *data)
{
    Loop loop = {.count = count, .task = task, .data = data};
    g_autoptr(GPtrArray) threads = g_ptr_array_new();
    for (size_t i = 1; i < MIN(jobs, count); i++)
        g_ptr_array_add(threads, g_thread_new(NULL, work, &loop));
    work(&loop);
    for (size_t i = 0; i < threads->len; i++)
        g_thread_join(threads->pdata[i]);
}
