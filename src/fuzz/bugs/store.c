#include "fuzz/bugs/store.h"

#include "base/files.h"
#include "base/text.h"
#include "crash/identity.h"
#include "stopping/timeline/settings.h"

#include <string.h>
#include <unistd.h>

/* A file for each kind and stack, which names its report. */
#define STACKS_FOLDER INSTANCES_FOLDER "/stacks"

static bool write_text(const char *campaign, const char *name, const char *text, GError **error)
{
    g_autoptr(GString) content = g_string_new(text);
    return file_write_below(campaign, name, content, error);
}

static GString *read_below(const char *campaign, const char *name)
{
    g_autofree char *path = g_build_filename(campaign, name, NULL);
    return file_read(path, NULL);
}

static void remove_below(const char *campaign, const char *name)
{
    g_autofree char *path = g_build_filename(campaign, name, NULL);
    unlink(path);
}

char *store_input_name(const Finding *finding)
{
    const char *folder =
        finding->is_claimed ? class_files[finding->class].inputs : UNCLAIMED_FOLDER;
    return g_build_filename(folder, finding->id, NULL);
}

static bool write_input(const char *campaign, const Finding *finding, const GString *input,
                        GError **error)
{
    g_autofree char *name = store_input_name(finding);
    if (file_exists_below(campaign, name))
        return true;
    return file_write_below(campaign, name, input, error);
}

void store_drop_unclaimed(const char *campaign, const Finding *finding)
{
    g_autofree char *name = g_build_filename(UNCLAIMED_FOLDER, finding->id, NULL);
    remove_below(campaign, name);
}

bool store_input(const char *campaign, const Finding *finding, const GString *input, GError **error)
{
    if (!write_input(campaign, finding, input, error))
        return false;

    if (finding->is_claimed)
        store_drop_unclaimed(campaign, finding);
    return true;
}

bool store_claim(const char *campaign, Finding *finding, GError **error)
{
    g_autofree char *name = store_input_name(finding);
    g_autoptr(GString) input = read_below(campaign, name);

    finding->is_claimed = true;
    if (!input)
        return true;
    return write_input(campaign, finding, input, error);
}

/* The name of the file in STACKS_FOLDER for this report; NULL unless it is a crash's. */
static char *stack_index_name(const Finding *finding, const char *report)
{
    if (finding->class != FINDING_CRASH)
        return NULL;

    g_autoptr(Crash) crash = crash_of_text(report);
    g_autofree char *key = crash_bug_key(crash, (BugRule){.frames = G_MAXINT, .by_kind = true});
    if (!key)
        return NULL;

    g_autofree char *digest = text_digest(key, strlen(key));
    return g_build_filename(STACKS_FOLDER, digest, NULL);
}

bool store_report(const char *campaign, Finding *finding, const char *report, GError **error)
{
    g_autofree char *index = stack_index_name(finding, report);
    g_autoptr(GString) shared = index ? read_below(campaign, index) : NULL;
    if (shared && shared->len && file_exists_below(campaign, shared->str)) {
        text_set(&finding->report, shared->str);
        return true;
    }

    g_autofree char *name =
        g_strdup_printf("%s/%s.txt", class_files[finding->class].reports, finding->id);
    text_set(&finding->report, name);
    if (file_exists_below(campaign, name))
        return true;

    if (!write_text(campaign, name, report, error))
        return false;
    if (!index)
        return true;
    return write_text(campaign, index, name, error);
}

static char *pending_name(const Finding *finding)
{
    return g_strdup_printf(PENDING_FOLDER "/%s.txt", finding->id);
}

bool store_pending_report(const char *campaign, const Finding *finding, const char *report,
                          GError **error)
{
    g_autofree char *name = pending_name(finding);
    return write_text(campaign, name, report, error);
}

bool store_has_pending_report(const char *campaign, const Finding *finding)
{
    g_autofree char *name = pending_name(finding);
    return file_exists_below(campaign, name);
}

GString *store_read_pending_report(const char *campaign, const Finding *finding)
{
    g_autofree char *name = pending_name(finding);
    return read_below(campaign, name);
}

void store_drop_pending_report(const char *campaign, const Finding *finding)
{
    g_autofree char *name = pending_name(finding);
    remove_below(campaign, name);
}

static char *fuzzer_name(const char *key)
{
    return g_strdup_printf(INSTANCES_FOLDER "/%s.fuzzer", path_name(key));
}

bool store_fuzzer(const char *campaign, const Fuzzer *fuzzer, GError **error)
{
    g_autofree char *name = fuzzer_name(fuzzer->key);
    g_autofree char *text = fuzzer_to_text(fuzzer, true);
    return write_text(campaign, name, text, error);
}

Fuzzer *store_read_fuzzer(const char *campaign, const char *key)
{
    g_autofree char *name = fuzzer_name(key);
    g_autoptr(GString) text = read_below(campaign, name);
    if (!text)
        return NULL;
    return fuzzer_from_text(text->str);
}
