#include "cli/vppredict/summary.h"

#include "advice/harnesses.h"
#include "advice/reasons.h"
#include "report/page.h"

#define SHOWN 10
#define SHOWN_WITH_COVERAGE 5
#define HARNESSES_SHOWN 3
#define ON_PAGE 5000
#define EXPLAINED_ON_PAGE 500
#define HARNESSES_ON_PAGE 10

typedef struct {
    char *title;
    Grid *grid; /* NULL when the title says all */
} Part;

static void part_clear(void *data)
{
    Part *part = data;
    g_free(part->title);
    grid_free(part->grid);
}

static void add_part(GArray *parts, char *title, Grid *grid)
{
    Part part = {.title = title, .grid = grid};
    g_array_append_val(parts, part);
}

static void add_place(Grid *grid, const RowName *name)
{
    grid_add(grid, "%s", name->function);
    if (isnan(name->line))
        grid_add(grid, "%s", name->file);
    else
        grid_add(grid, "%s:%.0f", name->file, name->line);
}

/* With `is_near`, each row says what it needs. NULL for no rows. */
static Grid *function_grid(const Ranking *ranking, const GArray *rows, size_t most,
                           const bool *is_near)
{
    size_t count = MIN(most, rows->len);
    if (!count)
        return NULL;

    g_autoptr(GPtrArray) reasons = reasons_find(
        ranking->model, ranking->facts, (guint32 *)rows->data, MIN(count, EXPLAINED_ON_PAGE));
    Grid *grid = grid_new(">rank|>risk|<function|<where|<needs|<why");

    for (size_t i = 0; i < count; i++) {
        guint32 row = g_array_index(rows, guint32, i);
        grid_add(grid, "%zu", i + 1);
        grid_add(grid, "%.2f", ranking->probabilities[row]);
        add_place(grid, facts_name(ranking->facts, row));
        if (is_near)
            grid_add(grid, "%s", is_near[row] ? "a seed" : "a harness");
        else
            grid_add(grid, "%s", "");
        grid_add(grid, "%s", i < reasons->len ? (char *)reasons->pdata[i] : "");
    }
    return grid;
}

static Grid *harness_grid(const Ranking *ranking, const GPtrArray *links, size_t most)
{
    g_autofree double *risks = g_new(double, links->len);
    for (size_t row = 0; row < links->len; row++)
        risks[row] = ranking->is_flagged[row] ? ranking->probabilities[row] : 0;

    g_autoptr(GArray) suggestions =
        harnesses_suggest(ranking->facts, links, ranking->is_reached, risks, most);
    if (!suggestions->len)
        return NULL;

    Grid *grid = grid_new("<harness for|<where|>flagged functions added|>of the unreached risk");
    for (guint i = 0; i < suggestions->len; i++) {
        const Suggestion *suggestion = &g_array_index(suggestions, Suggestion, i);
        add_place(grid, facts_name(ranking->facts, suggestion->row));
        grid_add(grid, "%zu", suggestion->functions);
        grid_add_percent(grid, suggestion->share);
    }
    return grid;
}

static void add_coverage_parts(GArray *parts, const Ranking *ranking, size_t most,
                               size_t most_harnesses)
{
    g_autoptr(GArray) reached = ranking_rows(ranking, ROWS_FLAGGED_REACHED);
    add_part(parts, g_strdup_printf("Risky functions that fuzzing reaches: %u", reached->len),
             function_grid(ranking, reached, most, NULL));

    bool has_links = facts_have_links(ranking->facts);
    g_autoptr(GPtrArray) links = facts_links(ranking->facts);
    g_autofree bool *is_near = has_links ? harnesses_may_reach(links, ranking->is_reached) : NULL;
    g_autoptr(GArray) unreached = ranking_rows(ranking, ROWS_FLAGGED_UNREACHED);
    add_part(parts,
             g_strdup_printf("Risky functions that need a harness or a seed: %u", unreached->len),
             function_grid(ranking, unreached, most, is_near));

    Grid *harnesses = has_links ? harness_grid(ranking, links, most_harnesses) : NULL;
    if (harnesses)
        add_part(parts, g_strdup("New harnesses that would reach the most"), harnesses);
    else if (!has_links && unreached->len)
        add_part(parts, g_strdup("For advice on new harnesses, extract the table again"), NULL);
}

static GArray *list_parts(const Ranking *ranking, bool per_line, bool for_page)
{
    GArray *parts = g_array_new(false, false, sizeof(Part));
    g_array_set_clear_func(parts, part_clear);

    if (ranking->is_reached)
        add_coverage_parts(parts, ranking, for_page ? ON_PAGE : SHOWN_WITH_COVERAGE,
                           for_page ? HARNESSES_ON_PAGE : HARNESSES_SHOWN);
    else if (ranking->order->len)
        add_part(parts,
                 g_strdup(per_line ? "The riskiest for each line to be read" : "The riskiest"),
                 function_grid(ranking, ranking->order, for_page ? ON_PAGE : SHOWN, NULL));
    return parts;
}

void summary_show(Cli *cli, const Ranking *ranking, bool per_line)
{
    g_autoptr(GArray) parts = cli->quiet ? NULL : list_parts(ranking, per_line, false);

    for (guint i = 0; parts && i < parts->len; i++) {
        const Part *part = &g_array_index(parts, Part, i);
        cli_say(cli, "%s", part->title);
        if (part->grid)
            cli_show(cli, part->grid);
    }
}

GString *summary_page(const Ranking *ranking, const char *table, bool per_line)
{
    g_autoptr(GArray) flagged = ranking_rows(ranking, ROWS_FLAGGED);
    GString *page = page_new("Where the bugs probably are");
    page_paragraph(
        page,
        "Of %u functions in %s, %u are flagged. Risk orders functions, and assumes that "
        "half are vulnerable: most flagged functions hold no bug. Click a header to sort.",
        ranking->order->len, table, flagged->len);
    if (ranking->order->len > ON_PAGE)
        page_paragraph(page, "A list shows at most %d functions.", ON_PAGE);

    /* The advice is short, and would be lost below the lists. */
    g_autoptr(GArray) parts = list_parts(ranking, per_line, true);
    for (guint i = parts->len; i-- > 0;) {
        const Part *part = &g_array_index(parts, Part, i);
        page_heading(page, part->title);
        if (part->grid)
            page_table(page, part->grid);
    }
    return page_finish(page);
}
