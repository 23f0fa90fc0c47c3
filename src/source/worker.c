#include "source/worker.h"

#include <malloc.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>

#define REQUEST_VARIANT "(ayayaay)"

/* A message is its size, then a serialized GVariant. */
static bool send_message(Child *peer, GVariant *message)
{
    guint32 size = g_variant_get_size(message);
    return child_write(peer, &size, sizeof size) &&
           child_write(peer, g_variant_get_data(message), size);
}

static GVariant *receive_message(Child *peer, const char *type, gint64 deadline)
{
    guint32 size;
    if (!child_read(peer, &size, sizeof size, deadline))
        return NULL;
    g_autofree void *data = g_malloc(size);
    if (!child_read(peer, data, size, deadline))
        return NULL;
    g_autoptr(GBytes) bytes = g_bytes_new_take(g_steal_pointer(&data), size);
    return g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE(type), bytes, true));
}

int worker_serve(void)
{
    /* A thread for each parse, and giving memory back after each, cost a tenth of the time. */
    g_setenv("LIBCLANG_NOTHREADS", "1", true);
    mallopt(M_TRIM_THRESHOLD, 64 << 20);
    mallopt(M_MMAP_THRESHOLD, 16 << 20);
    /* A core file would land in the user's folder. */
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});

    Child parent = {.input = fileno(stdout), .output = fileno(stdin)};
    for (;;) {
        g_autoptr(GVariant) request = receive_message(&parent, REQUEST_VARIANT, G_MAXINT64);
        if (!request)
            return 0;
        const char *root, *file;
        g_autofree const char **flags = NULL;
        g_variant_get(request, "(^&ay^&ay^a&ay)", &root, &file, &flags);
        g_autoptr(GVariant) result = unit_parse(root, file, flags);
        if (!send_message(&parent, result))
            return 1;
    }
}

static bool start_worker(Child *worker, GError **error)
{
    /* clang makes many small allocations all over its heap; these save a twentieth of the time. */
    g_auto(GStrv) environment =
        g_environ_setenv(g_get_environ(), "GLIBC_TUNABLES",
                         "glibc.malloc.hugetlb=1:glibc.malloc.tcache_count=1000", false);
    return child_start(worker, (const char *[]){"/proc/self/exe", WORKER_ARGUMENT, NULL}, NULL,
                       environment, error);
}

GVariant *worker_parse(Child *worker, const char *root, const Unit *unit, double limit_s,
                       GError **error)
{
    if (!worker->pid && !start_worker(worker, error))
        return NULL;
    g_autoptr(GVariant) request = g_variant_ref_sink(g_variant_new(
        "(^ay^ay@aay)", root, unit->file,
        g_variant_new_bytestring_array((const char *const *)unit->flags->pdata, unit->flags->len)));
    gint64 deadline = deadline_after(limit_s);
    g_autoptr(GVariant) result = send_message(worker, request)
                                     ? receive_message(worker, UNIT_RESULT_VARIANT, deadline)
                                     : NULL;
    const char *failure = "libclang crashed";
    if (result)
        g_variant_get_child(result, RESULT_FAILURE, "^&ay", &failure);
    if (!*failure)
        return g_steal_pointer(&result);
    child_stop(worker);
    if (!result && g_get_monotonic_time() >= deadline)
        return fail_null(error, "libclang did not finish within %g s (see --timeout)", limit_s);
    return fail_null(error, "%s", failure);
}
