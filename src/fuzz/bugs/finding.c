#include "fuzz/bugs/finding.h"

#include "base/text.h"
#include "stopping/timeline/settings.h"

#include <string.h>

/* Class, id, whether it is claimed, whether it repeats, report, fuzzers, command. */
#define TEXT_TYPE "(ssbsssay)"

const ClassFiles class_files[N_FINDING_CLASSES] = {
    [FINDING_CRASH] = {.name = "crash",
                       .table = CRASHES_FILE,
                       .inputs = INPUTS_FOLDER,
                       .reports = REPORTS_FOLDER},
    [FINDING_TIMEOUT] = {.name = "timeout",
                         .table = "timeouts.csv",
                         .inputs = "timeouts",
                         .reports = "timeouts"},
    [FINDING_OOM] = {.name = "oom", .table = "ooms.csv", .inputs = "ooms", .reports = "ooms"},
};

const char *const repeat_names[N_REPEATS] = {
    [REPEAT_PENDING] = "pending",
    [REPEAT_YES] = "yes",
    [REPEAT_NO] = "no",
    [REPEAT_UNTRIED] = "untried",
};

Finding *finding_new(FindingClass class, const char *id)
{
    return finding_copy(&(Finding){.class = class,
                                   .id = (char *)id,
                                   .report = "",
                                   .fuzzers = "",
                                   .command = "",
                                   .is_claimed = true});
}

Finding *finding_copy(const Finding *finding)
{
    Finding *copy = g_memdup2(finding, sizeof *finding);

    copy->id = g_strdup(finding->id);
    copy->report = g_strdup(finding->report);
    copy->fuzzers = g_strdup(finding->fuzzers);
    copy->command = g_strdup(finding->command);
    return copy;
}

void finding_free(Finding *finding)
{
    if (!finding)
        return;

    g_free(finding->id);
    g_free(finding->report);
    g_free(finding->fuzzers);
    g_free(finding->command);
    g_free(finding);
}

char *finding_to_text(const Finding *finding)
{
    g_autoptr(GVariant) entry = g_variant_ref_sink(g_variant_new(
        "(ssbsss^ay)", class_files[finding->class].name, finding->id, finding->is_claimed,
        repeat_names[finding->repeat], finding->report, finding->fuzzers, finding->command));
    return g_variant_print(entry, false);
}

static bool class_from_name(const char *name, FindingClass *class)
{
    for (FindingClass candidate = 0; candidate < N_FINDING_CLASSES; candidate++) {
        if (g_str_equal(name, class_files[candidate].name)) {
            *class = candidate;
            return true;
        }
    }
    return false;
}

Finding *finding_from_text(const char *line)
{
    g_autoptr(GVariant) entry = g_variant_parse(G_VARIANT_TYPE(TEXT_TYPE), line, NULL, NULL, NULL);
    if (!entry)
        return NULL;

    Finding finding = {0};
    const char *class_name, *repeat_name;
    gboolean is_claimed;
    g_variant_get(entry, "(&s&sb&s&s&s^&ay)", &class_name, &finding.id, &is_claimed, &repeat_name,
                  &finding.report, &finding.fuzzers, &finding.command);
    finding.is_claimed = is_claimed;

    if (!finding_is_id(finding.id))
        return NULL;
    if (!repeat_from_name(repeat_name, &finding.repeat))
        return NULL;
    if (!class_from_name(class_name, &finding.class))
        return NULL;
    return finding_copy(&finding);
}

bool repeat_from_name(const char *name, Repeat *repeat)
{
    for (Repeat candidate = 0; candidate < N_REPEATS; candidate++) {
        if (g_ascii_strcasecmp(name, repeat_names[candidate]) == 0) {
            *repeat = candidate;
            return true;
        }
    }
    return false;
}

bool finding_is_id(const char *text)
{
    return strlen(text) == DIGEST_DIGITS && strspn(text, "0123456789abcdef") == DIGEST_DIGITS;
}
