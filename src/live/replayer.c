#include "live/replayer.h"

#include "base/files.h"
#include "base/process.h"
#include "base/text.h"
#include "ir/binary.h"
#include "runtime/layout.h"

#include <string.h>

#define START_LIMIT_S 30

struct Replayer {
    char *folder, *input_path, *log_path;
    GPtrArray *argv;
    GStrv environment;
    double limit_s;
    ProbeMap *map;
    Child server;
};

/* The fuzzers' drivers run the files that their arguments name. */
static bool has_driver(const char *program)
{
    g_autoptr(Census) census = census_new();
    bool has_harness = false, has_main = false;
    binary_read(program, census, NULL, NULL);
    for (guint i = 0; i < census->probes->len; i++) {
        has_harness |= g_str_equal(((Probe *)census->probes->pdata[i])->function, HARNESS_FUNCTION);
        has_main |= g_str_equal(((Probe *)census->probes->pdata[i])->function, "main");
    }
    return has_harness && !has_main;
}

static void set_command(Replayer *r, const ReplayOptions *options)
{
    g_autofree char *program = program_path(options->command[0], options->folder);
    if (has_driver(program)) {
        strings_add(r->argv, program);
        strings_add(r->argv, r->input_path);
    } else {
        for (const char *const *word = options->command; *word; word++) {
            GString *filled = g_string_new(*word);
            g_string_replace(filled, "@@", r->input_path, 0);
            g_ptr_array_add(r->argv, g_string_free(filled, false));
        }
    }
    g_ptr_array_add(r->argv, NULL);
}

/* The user's options stand between our defaults and what replaying needs. */
static void set_environment(Replayer *r, const char *map_path, bool detect_leaks)
{
    static const char *const sanitizers[] = {"ASAN_OPTIONS", "MSAN_OPTIONS", "UBSAN_OPTIONS"};
    r->environment = g_environ_setenv(g_get_environ(), ENV_MAP, map_path, true);
    r->environment = g_environ_setenv(r->environment, ENV_REPLAY_INPUT, r->input_path, true);
    r->environment = g_environ_setenv(r->environment, ENV_REPLAY_LOG, r->log_path, true);
    for (size_t i = 0; i < G_N_ELEMENTS(sanitizers); i++) {
        g_autofree char *options = g_strdup_printf(
            "detect_leaks=%d:allocator_may_return_null=%d:%s:symbolize=0:print_stacktrace=1:handle_"
            "abort=1:handle_sigill=1:"
            "handle_segv=1:abort_on_error=0:log_path=stderr:color=never",
            detect_leaks, !detect_leaks, g_getenv(sanitizers[i]) ? g_getenv(sanitizers[i]) : "");
        r->environment = g_environ_setenv(r->environment, sanitizers[i], options, true);
    }
}

static bool start_server(Replayer *r, GError **error)
{
    int ready = -1;
    if (!child_start(&r->server, (const char **)r->argv->pdata, r->folder, r->environment, error))
        return false;
    return (child_read(&r->server, &ready, sizeof ready, deadline_after(START_LIMIT_S)) &&
            ready == 0) ||
           fail(error,
                "%s: does not start, or has no probes; build it with CC=\"vpfuzz cc COMPILER\"",
                (char *)r->argv->pdata[0]);
}

Replayer *replayer_new(const ReplayOptions *options, GError **error)
{
    g_autofree char *own = g_build_filename(options->scratch, "replay-XXXXXX", NULL);
    g_mkdtemp(own);
    g_autofree char *map_path = g_build_filename(own, "map", NULL);
    g_autoptr(Replayer) r = g_new(Replayer, 1);
    *r = (Replayer){g_strdup(options->folder),          g_build_filename(own, "input", NULL),
                    g_build_filename(own, "log", NULL), strings_new(),
                    .limit_s = options->limit_s,        .map = probe_map_new(map_path, error)};
    set_command(r, options);
    set_environment(r, map_path, options->detect_leaks);
    return r->map && start_server(r, error) ? g_steal_pointer(&r) : NULL;
}

void replayer_free(Replayer *r)
{
    if (!r)
        return;
    child_stop(&r->server);
    probe_map_free(r->map);
    g_strfreev(r->environment);
    g_ptr_array_unref(r->argv);
    g_free(r->folder);
    g_free(r->input_path);
    g_free(r->log_path);
    g_free(r);
}

bool replayer_run(Replayer *r, const GString *input, ReplayEnd *end, GError **error)
{
    if (!file_overwrite(r->input_path, input->str, input->len, error) ||
        (!r->server.pid && !start_server(r, error)))
        return false;
    probe_map_clear(r->map);
    int child, status;
    gint64 deadline = deadline_after(r->limit_s);
    bool ended = child_write(&r->server, "r", 1) &&
                 child_read(&r->server, &child, sizeof child, deadline) &&
                 child_read(&r->server, &status, sizeof status, deadline);
    *end = !ended ? REPLAY_TIMED_OUT : status ? REPLAY_FAILED : REPLAY_CLEAN;
    /* This also ends whatever the input started. */
    if (!ended)
        child_stop(&r->server);
    return true;
}

const Census *replayer_census(Replayer *r)
{
    return probe_map_read(r->map);
}

const char *replayer_log_path(const Replayer *r)
{
    return r->log_path;
}
