#include "live/search.h"

#include "base/files.h"
#include "base/process_tree.h"
#include "base/text.h"

struct Search {
    Collector *collector;
    Output *output;
    char *found_path;
    char *command_key;  /* of the fuzzer that the command names; or NULL */
    GHashTable *others; /* "pid program" of the last search's processes that are no fuzzers */
};

Search *search_new(Collector *collector, Output *output, const char *found_path)
{
    Search *search = g_new(Search, 1);
    *search = (Search){.collector = collector,
                       .output = output,
                       .found_path = g_strdup(found_path),
                       .others = string_map_new(NULL)};
    return search;
}

/* Takes over `fuzzer`. */
static bool add_fuzzer(Search *search, Fuzzer *fuzzer, GError **error)
{
    g_autofree char *text = fuzzer_to_text(fuzzer, false);
    g_autofree char *line = g_strconcat(text, "\n", NULL);

    return collector_add_fuzzer(search->collector, fuzzer, error) &&
           (!search->found_path || file_append(search->found_path, line, error));
}

bool search_command(Search *search, const char *const *command, GStrv environment, GError **error)
{
    g_autoptr(GPtrArray) named = fuzzers_of_command(command, environment);
    if (!named->len)
        return true;

    Fuzzer *fuzzer = g_ptr_array_steal_index(named, 0);
    search->command_key = g_strdup(fuzzer->key);
    return add_fuzzer(search, fuzzer, error);
}

/* A script may send a fuzzer's messages to a file of its own, or nowhere. */
static void check_hearing(const Search *search, Fuzzer *fuzzer)
{
    g_autofree char *messages = process_link(fuzzer->pid, "fd/2");
    if (!messages || output_is_pipe(search->output, messages) ||
        g_strcmp0(fuzzer->key, search->command_key) == 0)
        return;

    fuzzer->is_unheard = true;
    fuzzer->claim = CLAIM_ALL;
    if (file_written_ns(messages) >= 0)
        output_follow(search->output, messages, file_size(messages));
}

static void add_with_workers(GHashTable *pids, GPid pid)
{
    g_autoptr(GArray) workers = process_descendants(pid);

    g_hash_table_add(pids, GINT_TO_POINTER(pid));
    for (guint i = 0; i < workers->len; i++)
        g_hash_table_add(pids, GINT_TO_POINTER(g_array_index(workers, GPid, i)));
}

bool search_among(Search *search, const GArray *pids, GError **error)
{
    const GPtrArray *fuzzers = collector_fuzzers(search->collector);
    g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < fuzzers->len; i++)
        if (process_is_alive(((Fuzzer *)fuzzers->pdata[i])->pid))
            add_with_workers(taken, ((Fuzzer *)fuzzers->pdata[i])->pid);

    g_autoptr(GHashTable) others_before = search->others;
    search->others = string_map_new(NULL);

    for (guint i = 0; i < pids->len; i++) {
        GPid pid = g_array_index(pids, GPid, i);
        if (g_hash_table_contains(taken, GINT_TO_POINTER(pid)))
            continue;

        /* In the middle of exec a process has its new program, but no words yet. */
        g_autofree char *program = process_link(pid, "exe");
        g_auto(GStrv) environment = process_strings(pid, "environ");
        if (!program || !environment || !*environment)
            continue;

        g_autofree char *identity = g_strdup_printf("%d %s", pid, program);
        Fuzzer *fuzzer =
            g_hash_table_contains(others_before, identity) ? NULL : fuzzer_of_process(pid);
        if (!fuzzer) {
            g_hash_table_add(search->others, g_steal_pointer(&identity));
            continue;
        }

        add_with_workers(taken, pid);
        check_hearing(search, fuzzer);
        if (!add_fuzzer(search, fuzzer, error))
            return false;
    }
    return true;
}
