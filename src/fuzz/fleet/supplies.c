#include "fuzz/fleet/supplies.h"

#include "base/text.h"
#include "base/text_list.h"
#include "fuzz/fleet/corpus.h"

void supply_clear(void *supply)
{
    g_ptr_array_unref(((Supply *)supply)->offers);
}

static void add_untried(Supplies *supplies, GPtrArray *list, Offer *offer)
{
    if (g_hash_table_add(supplies->tried, g_strdup(offer->key)))
        g_ptr_array_add(list, offer);
}

static void add_shelf(Supplies *supplies, GPtrArray *list, const Target *other, Shelf shelf,
                      Source source)
{
    g_autofree char *folder = fleet_target_folder(supplies->checker->fleet, other->name);
    g_autoptr(GPtrArray) stored = corpus_list(folder, shelf);

    for (guint i = 0; i < stored->len; i++) {
        const char *name = corpus_stored_name(stored->pdata[i]);
        g_autofree char *path = g_build_filename(folder, stored->pdata[i], NULL);
        g_autofree char *key =
            corpus_is_own_name(name) ? g_strdup(name) : g_strconcat(other->name, "/", name, NULL);
        if (g_hash_table_contains(supplies->tried, key))
            continue;

        g_ptr_array_add(supplies->owned, offer_new(path, other->name, key, source));
        add_untried(supplies, list, supplies->owned->pdata[supplies->owned->len - 1]);
    }
}

static void add_bugs(Supplies *supplies, const BugStore *store, const Target *other)
{
    for (guint i = 0; i < store->bugs->len; i++) {
        const Bug *bug = store->bugs->pdata[i];

        for (guint j = 0; j < bug->testcases->len; j++) {
            const Testcase *testcase = bug->testcases->pdata[j];
            if (testcase->is_clean || !g_str_equal(testcase->target, other->name))
                continue;

            g_autofree char *path =
                g_build_filename(supplies->checker->fleet->folder, testcase->input, NULL);
            Offer *offer = offer_new(path, other->name, testcase->digest, SOURCE_OTHER_BUILD);
            g_ptr_array_add(supplies->owned, offer);
            add_untried(supplies, supplies->failures, offer);
        }
    }
}

static void add_other_builds(Supplies *supplies, const FleetState *state)
{
    const Fleet *fleet = supplies->checker->fleet;

    for (guint i = 0; i < fleet->targets->len; i++) {
        const Target *other = fleet_target(fleet, i);
        if (!targets_are_twins(supplies->checker->target, other))
            continue;

        add_bugs(supplies, state->store, other);
        add_shelf(supplies, supplies->twins.offers, other, SHELF_CORPUS, SOURCE_OTHER_BUILD);
        add_shelf(supplies, supplies->twins.offers, other, SHELF_SPARE, SOURCE_OTHER_BUILD);
        add_shelf(supplies, supplies->twins.offers, other, SHELF_CRASH, SOURCE_OTHER_BUILD);
    }
}

static void add_other_targets(Supplies *supplies)
{
    const Fleet *fleet = supplies->checker->fleet;

    /* They start at random, since the time may not last for all. */
    guint first = g_random_int() % fleet->targets->len;
    for (guint i = 0; i < fleet->targets->len; i++) {
        const Target *other = fleet_target(fleet, (first + i) % fleet->targets->len);
        if (g_str_equal(other->harness, supplies->checker->target->harness))
            continue;

        Supply supply = {.offers = g_ptr_array_new(), .edges = 1};
        add_shelf(supplies, supply.offers, other, SHELF_CORPUS, SOURCE_OTHER_TARGET);
        g_array_append_val(supplies->others, supply);
    }
}

/* Until it has been fuzzed, its corpus is its seeds. */
static void add_own(Supplies *supplies, bool are_seeds)
{
    const char *folder = supplies->checker->folder;
    g_autoptr(GPtrArray) own = corpus_list(folder, SHELF_CORPUS);

    for (guint i = 0; i < own->len; i++) {
        const char *name = corpus_stored_name(own->pdata[i]);
        g_hash_table_add(supplies->tried, g_strdup(name));
        if (!are_seeds)
            continue;

        g_autofree char *path = g_build_filename(folder, own->pdata[i], NULL);
        Offer *offer = offer_new(path, own->pdata[i], name, SOURCE_OWN_SEEDS);
        g_ptr_array_add(supplies->owned, offer);
        g_ptr_array_add(supplies->seeds, offer);

        g_autoptr(GString) input =
            format_sample_is_full(&supplies->formats) ? NULL : offer_read(offer);
        if (input)
            format_sample_consider(&supplies->formats, offer, input);
    }
}

Supplies *supplies_new(const Checker *checker, const FleetState *state, bool with_finds)
{
    Supplies *supplies = g_new(Supplies, 1);
    *supplies = (Supplies){.checker = checker,
                           .tried = text_list_read_all(checker->folder, TRIED_FILE),
                           .owned = offer_list_new(),
                           .failures = g_ptr_array_new(),
                           .twins = {.offers = g_ptr_array_new()},
                           .common = {.offers = g_ptr_array_new()},
                           .seeds = g_ptr_array_new(),
                           .formats = format_sample_new(),
                           .others = g_array_new(false, false, sizeof(Supply))};
    g_array_set_clear_func(supplies->others, supply_clear);

    const GPtrArray *offers = checker->fleet->offers;
    for (guint i = 0; offers && i < offers->len; i++)
        add_untried(supplies, supplies->common.offers, offers->pdata[i]);
    if (!with_finds)
        return supplies;

    const CallTarget *entry = call_target(state, checker->target->name);
    add_own(supplies, entry->age_before_s == 0 && entry->charged_s == 0);
    g_ptr_array_extend(supplies->seeds, supplies->common.offers, NULL, NULL);

    add_other_builds(supplies, state);
    add_other_targets(supplies);
    return supplies;
}

void supplies_free(Supplies *supplies)
{
    if (!supplies)
        return;

    g_hash_table_unref(supplies->tried);
    g_ptr_array_unref(supplies->owned);
    g_ptr_array_unref(supplies->failures);
    supply_clear(&supplies->twins);
    supply_clear(&supplies->common);
    g_ptr_array_unref(supplies->seeds);
    format_sample_clear(&supplies->formats);
    g_array_unref(supplies->others);
    g_free(supplies);
}

bool supplies_are_left(const Supplies *supplies)
{
    return supplies->owned->len > 0 || supplies->common.offers->len > 0;
}

size_t supplies_count_untried(const Supplies *supplies)
{
    g_autoptr(GHashTable) tried = text_list_read_all(supplies->checker->folder, TRIED_FILE);
    const GPtrArray *offers = supplies->checker->fleet->offers;
    size_t count = 0;

    for (guint i = 0; offers && i < offers->len; i++)
        if (!g_hash_table_contains(tried, ((Offer *)offers->pdata[i])->key))
            count++;
    return count;
}
