#include "fuzz/fleet/prepare.h"

#include "base/files.h"
#include "base/text.h"
#include "fuzz/campaign/folder.h"
#include "fuzz/fleet/corpus.h"
#include "fuzz/fleet/corpus_check.h"
#include "fuzz/fleet/fuzzer_run.h"
#include "fuzz/fleet/intake.h"
#include "fuzz/fleet/retest.h"
#include "fuzz/fleet/seeds.h"
#include "fuzz/fleet/workplaces.h"

/* An earlier text that is not known tells of no change. */
static bool differs(const char *earlier, const char *present)
{
    return *earlier && !g_str_equal(earlier, present);
}

/* The campaign can notice a change that the digest misses, in a library that is loaded late. */
static bool note_build(FleetState *state, const Fleet *fleet, const Target *target,
                       bool *is_new_record, GError **error)
{
    KeptTarget *kept = kept_target(state, target->name);
    size_t archives_before = kept->archives;
    if (!intake_archives(state, fleet, target->name, error))
        return false;

    Build *build = &kept->build;
    CallTarget *entry = call_target(state, target->name);
    *is_new_record = kept->archives > archives_before;
    entry->is_opened = true;
    entry->has_known_build = kept->is_checked && !*is_new_record;
    kept->is_checked = entry->has_known_build;
    if (!entry->has_known_build)
        kept->corpus.is_traced = false;

    if (differs(build->code, target->build.code) ||
        (*is_new_record && !differs(build->setup, target->build.setup)))
        build->number++;

    text_set(&build->code, target->build.code);
    text_set(&build->setup, target->build.setup);
    text_set(&build->traits, target->build.traits);
    text_set(&build->options, target->build.options);
    return true;
}

static bool open_campaign(const Fleet *fleet, StateFile *state_file, const Target *target,
                          bool *is_new_record, bool *is_known, GPtrArray *warnings, GError **error)
{
    g_autoptr(FleetState) before = state_file_read(fleet->folder, error);
    if (!before)
        return false;

    const Build *last = &kept_target(before, target->name)->build;
    bool is_rebuilt =
        differs(last->code, target->build.code) || differs(last->setup, target->build.setup);
    if (!fuzzer_run_open(fleet, target, is_rebuilt, warnings, error))
        return false;

    g_autoptr(FleetState) state = state_file_lock(state_file, error);
    if (!state)
        return false;

    if (!note_build(state, fleet, target, is_new_record, error)) {
        state_file_unlock(state_file);
        return false;
    }

    *is_known = call_target(state, target->name)->has_known_build;
    return state_file_commit(state_file, state, error);
}

static bool prepare_corpus(const Checker *checker, bool is_new_record, bool *has_new_seeds,
                           GPtrArray *warnings, GError **error)
{
    const Target *target = checker->target;
    if (!seeds_add(target->path, checker->folder, has_new_seeds, warnings, error) ||
        !workplaces_gather(target, checker->folder, error))
        return false;

    if (is_new_record || *has_new_seeds)
        workplaces_discard_queues(target, checker->folder);
    return true;
}

bool prepare_target(const Fleet *fleet, StateFile *state_file, size_t seat, const Target *target,
                    Preparation *preparation, GPtrArray *warnings, GError **error)
{
    if (target->problem)
        return fail(error, "%s", target->problem);

    bool is_new_record = false;
    bool is_known = false;
    if (!open_campaign(fleet, state_file, target, &is_new_record, &is_known, warnings, error))
        return false;

    g_autoptr(Checker) checker = checker_new(fleet, target, seat, error);
    if (!checker ||
        !prepare_corpus(checker, is_new_record, &preparation->has_new_seeds, warnings, error))
        return false;
    if (!checker_try_start(checker, &preparation->crashes_at_once, &preparation->first_input_s,
                           error))
        return false;
    if (!retest_bugs(checker, state_file, true, error))
        return false;

    /* A hang that this very build has shown is in its campaign already. */
    bool skips_hangs =
        fleet->diff ||
        (is_known && file_exists_below(checker->folder, class_files[ARTIFACT_TIMEOUT].table));
    return corpus_check_plan(checker->folder, !is_known, !skips_hangs, &preparation->unchecked,
                             error);
}
