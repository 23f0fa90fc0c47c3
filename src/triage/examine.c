#include "triage/examine.h"

#include "base/files.h"
#include "base/text.h"
#include "crash/identity.h"
#include "triage/journal.h"
#include "triage/rerun.h"
#include "triage/store.h"
#include "triage/symbolize.h"

/* A finding while it is examined. */
typedef struct {
    const Examining *examining;
    Finding *finding;
    GString *input;
    char *own_report;    /* the fuzzer's; or NULL */
    char *replay_report; /* or NULL */
} Examination;

static char *read_own_report(const Examining *e, const Finding *finding, const GPtrArray *fuzzers)
{
    g_autofree char *path = g_build_filename(e->campaign, finding->report, NULL);
    g_autoptr(GString) text =
        *finding->report ? file_read(path, NULL) : store_read_pending_report(e->campaign, finding);
    const char *folder = fuzzers->len ? ((Fuzzer *)fuzzers->pdata[0])->folder : NULL;
    return text ? symbolize_report(e->symbolizer, text->str, folder) : NULL;
}

/* A replay can fail for a reason of its own, as in the harness's set-up. */
static bool is_same_failure(const char *own_report, const char *replay_report)
{
    g_autoptr(Crash) own = crash_of_text(own_report ? own_report : "");
    g_autoptr(Crash) replay = crash_of_text(replay_report);
    if (!own->has_stack)
        return true;

    g_autofree char *own_key = crash_bug_key(own, (BugRule){.frames = 1});
    g_autofree char *replay_key = crash_bug_key(replay, (BugRule){.frames = 1});
    return g_strcmp0(own_key, replay_key) == 0 || g_strcmp0(own->kind, replay->kind) == 0;
}

static bool repeats_on(Examination *x, Invocation *invocation)
{
    const Examining *e = x->examining;
    g_autofree char *command = invocation_shell_command(invocation);
    g_autofree char *raw_report = NULL;

    invocation_ask_for_reports(invocation);
    RerunEnd end = rerun_input(invocation, x->input, e->scratch, e->limit_s, &raw_report);
    g_autofree char *report = end == RERUN_CRASHED
                                  ? symbolize_report(e->symbolizer, raw_report, invocation->folder)
                                  : NULL;

    bool repeats = report ? is_same_failure(x->own_report, report)
                          : end == RERUN_TIMED_OUT && x->finding->class == FINDING_TIMEOUT;
    if (repeats) {
        text_set(&x->finding->command, command);
        x->replay_report = g_steal_pointer(&report);
    }
    return repeats;
}

static Repeat replay(Examination *x, const GPtrArray *fuzzers)
{
    if (!x->input || !fuzzers->len)
        return REPEAT_UNTRIED;

    for (guint i = 0; i < fuzzers->len; i++) {
        const Fuzzer *fuzzer = fuzzers->pdata[i];
        for (size_t number = 0;; number++) {
            g_autoptr(Invocation) invocation = fuzzer->kind->invocation(fuzzer, number);
            if (!invocation)
                break;
            if (repeats_on(x, invocation))
                return REPEAT_YES;
        }
    }
    return REPEAT_NO;
}

/* The fuzzer's own report tells what really happened, if it has a stack. */
static const char *best_report(const Examination *x)
{
    g_autoptr(Crash) own = crash_of_text(x->own_report ? x->own_report : "");
    return own->has_stack || !x->replay_report ? x->own_report : x->replay_report;
}

static bool record_outcome(const Examination *x, GError **error)
{
    const Examining *e = x->examining;
    Finding *finding = x->finding;
    const char *report = best_report(x);
    bool needs_report = report && !*finding->report;

    if (!finding->is_claimed && finding->repeat == REPEAT_YES &&
        !store_claim(e->campaign, finding, error))
        return false;
    if (needs_report && !store_report(e->campaign, finding, report, error))
        return false;
    if (e->instance && !journal_append(e->instance, finding, error))
        return false;

    if (x->own_report)
        store_drop_pending_report(e->campaign, finding);
    return true;
}

bool examine_finding(const Examining *e, Finding *finding, const GPtrArray *fuzzers, GError **error)
{
    g_autofree char *name = store_input_name(finding);
    g_autofree char *path = g_build_filename(e->campaign, name, NULL);
    g_autoptr(GString) input = file_read(path, NULL);
    g_autofree char *own_report = read_own_report(e, finding, fuzzers);
    Examination x = {.examining = e, .finding = finding, .input = input, .own_report = own_report};

    finding->repeat = replay(&x, fuzzers);
    bool is_recorded = record_outcome(&x, error);
    g_free(x.replay_report);
    return is_recorded;
}
