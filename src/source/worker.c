#include "source/worker.h"

#include "base/text.h"
#include "source/flags.h"
#include "source/preamble.h"

#include <malloc.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>

#define REQUEST_VARIANT "(ayayayaayu)"
#define MIN_UNITS_FOR_PREAMBLE 12
#define MAX_PREAMBLES 8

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

static bool has_forced_header(const char *const *flags)
{
    for (; *flags; flags++)
        if (g_str_has_prefix(*flags, "-include") || g_str_has_prefix(*flags, "-imacros"))
            return true;
    return false;
}

static GVariant *answer(GVariant *request, GHashTable *preambles)
{
    const char *root, *scratch, *file;
    g_autofree const char **flags = NULL;
    guint32 alike;
    g_variant_get(request, "(^&ay^&ay^&ay^a&ayu)", &root, &scratch, &file, &flags, &alike);
    if (alike < MIN_UNITS_FOR_PREAMBLE || flags_mean_cpp(flags, file) || has_forced_header(flags))
        return unit_parse(root, file, flags, NULL);

    g_autofree char *key = g_strjoinv("\n", (char **)flags);
    if (!g_hash_table_contains(preambles, key)) {
        if (g_hash_table_size(preambles) == MAX_PREAMBLES)
            g_hash_table_remove_all(preambles);
        g_hash_table_insert(preambles, g_strdup(key), preamble_new(root, scratch, flags, alike));
    }
    return unit_parse(root, file, flags, g_hash_table_lookup(preambles, key));
}

int worker_serve(void)
{
    /* A thread for each parse, and giving memory back after each, cost a tenth of the time. */
    g_setenv("LIBCLANG_NOTHREADS", "1", true);
    mallopt(M_TRIM_THRESHOLD, 64 << 20);
    mallopt(M_MMAP_THRESHOLD, 16 << 20);
    /* A core file would land in the user's folder. */
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});

    g_autoptr(GHashTable) preambles = string_map_new((GDestroyNotify)preamble_free);
    Child parent = {.input = fileno(stdout), .output = fileno(stdin)};
    for (;;) {
        g_autoptr(GVariant) request = receive_message(&parent, REQUEST_VARIANT, G_MAXINT64);
        if (!request)
            return 0;
        g_autoptr(GVariant) result = answer(request, preambles);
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

GVariant *worker_parse(Child *worker, const char *root, const char *scratch, const Unit *unit,
                       double limit_s, GError **error)
{
    if (!worker->pid && !start_worker(worker, error))
        return NULL;
    g_autoptr(GVariant) request = g_variant_ref_sink(g_variant_new(
        "(^ay^ay^ay@aayu)", root, scratch, unit->file,
        g_variant_new_bytestring_array((const char *const *)unit->flags->pdata, unit->flags->len),
        (guint32)unit->alike));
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
