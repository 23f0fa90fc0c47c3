#include "fuzz/bugs/artifact.h"

#include "base/text.h"
#include "stopping/timeline/settings.h"

#include <string.h>

/* Class, id, whether it is claimed, whether it repeats, report, fuzzers, command, bug's id. */
#define TEXT_TYPE "(ssbsssays)"

const ClassFiles class_files[N_ARTIFACT_CLASSES] = {
    [ARTIFACT_CRASH] = {.name = "crash",
                        .table = CRASHES_FILE,
                        .inputs = INPUTS_FOLDER,
                        .reports = REPORTS_FOLDER},
    [ARTIFACT_TIMEOUT] = {.name = "timeout",
                          .table = "timeouts.csv",
                          .inputs = "timeouts",
                          .reports = "timeouts"},
    [ARTIFACT_OOM] = {.name = "oom", .table = "ooms.csv", .inputs = "ooms", .reports = "ooms"},
};

Artifact *artifact_new(ArtifactClass class, const char *id)
{
    return artifact_copy(&(Artifact){.class = class,
                                     .id = (char *)id,
                                     .report = "",
                                     .fuzzers = "",
                                     .command = "",
                                     .bug_id = "",
                                     .is_claimed = true});
}

Artifact *artifact_copy(const Artifact *artifact)
{
    Artifact *copy = g_memdup2(artifact, sizeof *artifact);

    copy->id = g_strdup(artifact->id);
    copy->input = g_strdup(artifact->input);
    copy->report = g_strdup(artifact->report);
    copy->fuzzers = g_strdup(artifact->fuzzers);
    copy->command = g_strdup(artifact->command);
    copy->bug_id = g_strdup(artifact->bug_id);
    return copy;
}

void artifact_free(Artifact *artifact)
{
    if (!artifact)
        return;

    g_free(artifact->id);
    g_free(artifact->input);
    g_free(artifact->report);
    g_free(artifact->fuzzers);
    g_free(artifact->command);
    g_free(artifact->bug_id);
    g_free(artifact);
}

char *artifact_to_text(const Artifact *artifact)
{
    g_autoptr(GVariant) entry = g_variant_ref_sink(
        g_variant_new("(ssbsss^ays)", class_files[artifact->class].name, artifact->id,
                      artifact->is_claimed, repeat_names[artifact->repeat], artifact->report,
                      artifact->fuzzers, artifact->command, artifact->bug_id));
    return g_variant_print(entry, false);
}

static bool class_from_name(const char *name, ArtifactClass *class)
{
    for (ArtifactClass candidate = 0; candidate < N_ARTIFACT_CLASSES; candidate++) {
        if (g_str_equal(name, class_files[candidate].name)) {
            *class = candidate;
            return true;
        }
    }
    return false;
}

Artifact *artifact_from_text(const char *line)
{
    g_autoptr(GVariant) entry = g_variant_parse(G_VARIANT_TYPE(TEXT_TYPE), line, NULL, NULL, NULL);
    if (!entry)
        return NULL;

    Artifact artifact = {0};
    const char *class_name, *repeat_name;
    gboolean is_claimed;
    g_variant_get(entry, "(&s&sb&s&s&s^&ay&s)", &class_name, &artifact.id, &is_claimed,
                  &repeat_name, &artifact.report, &artifact.fuzzers, &artifact.command,
                  &artifact.bug_id);
    artifact.is_claimed = is_claimed;

    if (!artifact_is_id(artifact.id))
        return NULL;
    if (!repeat_from_name(repeat_name, &artifact.repeat))
        return NULL;
    if (!class_from_name(class_name, &artifact.class))
        return NULL;
    return artifact_copy(&artifact);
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

bool artifact_is_id(const char *text)
{
    return strlen(text) == DIGEST_DIGITS && strspn(text, "0123456789abcdef") == DIGEST_DIGITS;
}
