#include "crash/identity.h"

#include "base/files.h"

/* Further down, a stack's lines blame no statement under any rule. */
#define FRAMES_WITH_LINES 8

GPtrArray *crash_bug_frames(const Crash *crash, BugRule rule)
{
    if (!rule.frames)
        return fault_frames(crash, rule.skipped);

    GPtrArray *frames = g_ptr_array_new();
    for (guint i = 0; i < crash->frames->len; i++)
        g_ptr_array_add(frames, (Frame *)crash_frame(crash, i));
    return frames;
}

/* A stack runs out at any line of a recursion. */
static char *fault_key(const Crash *crash, BugRule rule, bool is_lasting)
{
    g_autofree char *family = fault_family(crash);
    g_autoptr(GPtrArray) frames = fault_frames(crash, rule.skipped);
    if (!frames->len)
        return g_steal_pointer(&family);

    const Frame *frame = frames->pdata[0];
    GString *key = g_string_new(family);
    g_string_append_printf(key, "\n%s\n%s", frame->function, path_name(frame->file));
    if (g_str_equal(crash->kind, "stack-overflow"))
        return g_string_free(key, false);

    /* An optimizer that merges the checks of several statements leaves them without a line. */
    if (*frame->file && !frame->line && frames->len > 1)
        g_string_append_printf(key, "\n%s", ((Frame *)frames->pdata[1])->function);

    if (is_lasting && frame->first_line && frame->line)
        g_string_append_printf(key, "+%u", frame->line - frame->first_line);
    else
        g_string_append_printf(key, ":%u", frame->line);
    return g_string_free(key, false);
}

char *crash_bug_key(const Crash *crash, BugRule rule)
{
    if (!crash->kind)
        return NULL;
    if (!rule.frames)
        return fault_key(crash, rule, false);

    /* Beyond Green Fuzzing's rule: crashes without any frame are told apart by their kind. */
    bool uses_kind = rule.by_kind || !crash->frames->len;
    GString *key = g_string_new(uses_kind ? crash->kind : "");

    for (size_t i = 0; i < MIN(rule.frames, crash->frames->len); i++)
        g_string_append_printf(key, "\n%s", crash_frame(crash, i)->function);
    return g_string_free(key, false);
}

char *crash_lasting_key(const Crash *crash, BugRule rule)
{
    return rule.frames ? crash_bug_key(crash, rule) : fault_key(crash, rule, true);
}

char *crash_report_key(const Crash *crash)
{
    if (!crash->kind)
        return NULL;

    g_autofree char *family = fault_family(crash);
    GString *key = g_string_new(crash->kind);
    g_string_append(key, family);

    g_string_append_printf(key, " %zu", crash->direct_leaks);

    const GArray *stack = crash->frames->len ? crash->frames : crash->origin;
    for (guint i = 0; i < stack->len; i++) {
        const Frame *frame = &g_array_index(stack, Frame, i);
        g_string_append_printf(key, "\n%s", frame->function);
        if (i < FRAMES_WITH_LINES)
            g_string_append_printf(key, " %s:%" G_GUINT64_FORMAT, frame->file,
                                   *frame->file ? frame->line : frame->offset);
    }
    return g_string_free(key, false);
}

bool crash_is_identified(const Crash *crash)
{
    for (size_t i = 0; i < MIN(PAPER_BUG_FRAMES, crash->frames->len); i++)
        if (!crash_frame(crash, i)->is_named)
            return false;
    return crash->has_stack && crash->frames->len > 0;
}
