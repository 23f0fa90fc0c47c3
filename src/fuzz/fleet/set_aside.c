#include "fuzz/fleet/set_aside.h"

#include "base/files.h"
#include "base/text.h"
#include "fuzz/fleet/corpus.h"
#include "fuzz/fleet/timings.h"

#define SLOWEST_NAMED 3

/* "" when it is not known. */
static const char *origin_of(const Origins *origins, const char *stored)
{
    const char *origin =
        origins ? g_hash_table_lookup(origins->origins, corpus_stored_name(stored)) : NULL;
    return origin ? origin : "";
}

static void name_slowest(TargetResult *target, const char *folder, const Origins *origins)
{
    g_autoptr(GArray) timings = timings_read(folder);
    g_autoptr(GPtrArray) names = strings_new();
    timings_sort(timings);

    for (guint i = 0; i < timings->len; i++) {
        const Timing *timing = &g_array_index(timings, Timing, i);
        const char *origin = origin_of(origins, timing->stored);
        if (timing->seconds >= LEAST_TIMED_S)
            strings_add_printf(names, "%s%s%s (%.1f s)", timing->stored, *origin ? " from " : "",
                               origin, timing->seconds);
    }

    g_autofree char *list = strings_summary(names, SLOWEST_NAMED);
    g_free(target->note);
    target->note = names->len ? g_strconcat("its slowest inputs are ", list, NULL)
                              : g_strdup("its corpus takes long to load");
}

void set_aside_list(FleetResult *result, TargetResult *target, const Fleet *fleet)
{
    g_autofree char *folder = fleet_target_folder(fleet, target->name);
    g_autoptr(Origins) origins = origins_load(folder, NULL);

    for (Shelf shelf = SHELF_SPARE; shelf-- > 0;) {
        g_autoptr(GPtrArray) stored = corpus_list(folder, shelf);

        for (guint i = 0; i < stored->len; i++) {
            if (shelf == SHELF_CUT && corpus_has(folder, corpus_stored_name(stored->pdata[i])))
                continue;

            SetAside *input = set_aside_new();
            text_set(&input->target, target->name);
            text_set(&input->reason, shelf_names[shelf]);
            text_set(&input->origin, origin_of(origins, stored->pdata[i]));
            g_free(input->input);
            input->input =
                g_build_filename(FLEET_TARGETS_FOLDER, target->name, stored->pdata[i], NULL);
            g_ptr_array_add(result->set_aside_list, input);
        }
    }

    if (!*target->note && (target->state == TARGET_LOADING || target->figures.has_partial_turn))
        name_slowest(target, folder, origins);
}
