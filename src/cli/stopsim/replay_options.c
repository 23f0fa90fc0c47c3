#include "cli/stopsim/replay_options.h"

#include "stopping/forecast/forecast_file.h"

#define MAX_LIST_ITEMS 1000

/* Those of Green Fuzzing, section 4.3.6. */
#define DEFAULT_WINDOWS "2h,4h,6h,8h"
#define DEFAULT_EPSILONS "0,1,2"

/* The options that need parsing, as they were typed. */
typedef struct {
    char *windows, *epsilons, *worths, *budgets, *forecast, *keep;
    gboolean by_bugs;
} TypedOptions;

typedef bool (*NumberParser)(const char *flag, const char *text, double *number, GError **error);

static bool read_command_line(Cli *cli, ReplayRequest *request, TypedOptions *typed, GError **error)
{
    const GOptionEntry entries[] = {
        OPTION_TEXT("window", &typed->windows, "LIST",
                    "How long a measure must stay flat (default: " DEFAULT_WINDOWS ")"),
        OPTION_TEXT("epsilon", &typed->epsilons, "LIST",
                    "How much it may grow and still count as flat (default: " DEFAULT_EPSILONS ")"),
        OPTION_TEXT("worth", &typed->worths, "LIST",
                    "Also stop once the next bug is expected to cost more CPU time than this"),
        FORECAST_OPTION(&typed->forecast),
        OPTION_TEXT("budget", &typed->budgets, "LIST", "Also stop at these fixed times"),
        OPTION_FLAG("by-bugs", &typed->by_bugs, "Also stop after a window without a new bug"),
        OPTION_TEXT("rule", &request->rule_path, "FILE", "Also apply a rule from stopsim tune"),
        OPTION_TEXT("keep", &typed->keep, "SHARE",
                    "The share of bugs that the summary compares at (default: 0.9)"),
        LOADING_OPTIONS(&request->loading),
        CPU_COST_OPTIONS(&request->cpu_cost),
        OPTION_TEXT("tradeoff", &request->tradeoff_path, "FILE",
                    "Write the trade-off of each subject and fuzzer"),
        OPTION_TEXT("curves", &request->curves_path, "FILE",
                    "Write the curves of bugs kept against time spent"),
        OPTION_TEXT("html", &request->html_path, "FILE",
                    "Write a page with the curves, the trade-off and timelines"),
        G_OPTION_ENTRY_NULL};

    const Syntax syntax = {.options = entries,
                           .default_output = "stops.csv",
                           .output_help = "Write the stop times here (default: stops.csv)",
                           .min_operands = 1,
                           .max_operands = G_MAXSIZE};
    return cli_parse(cli, &syntax, error);
}

static bool contains(const GArray *numbers, double number)
{
    for (guint i = 0; i < numbers->len; i++)
        if (g_array_index(numbers, double, i) == number)
            return true;
    return false;
}

/* Repeats are dropped. A NULL `text` adds nothing. */
static bool parse_list(const char *flag, const char *text, NumberParser parse_number,
                       GArray *numbers, GError **error)
{
    if (!text)
        return true;

    g_auto(GStrv) words = g_strsplit(text, ",", -1);
    guint count = g_strv_length(words);
    if (count == 0 || count > MAX_LIST_ITEMS)
        return misuse(error, "%s: expected 1 to %d values joined by commas", flag, MAX_LIST_ITEMS);

    for (guint i = 0; i < count; i++) {
        double number = 0;
        if (!parse_number(flag, g_strstrip(words[i]), &number, error))
            return false;

        if (!contains(numbers, number))
            g_array_append_val(numbers, number);
    }
    return true;
}

static bool parse_worths(const TypedOptions *typed, ReplayRequest *request, GError **error)
{
    if (typed->forecast && !typed->worths)
        return misuse(error, "--forecast needs --worth");
    if (!typed->worths)
        return true;

    if (!parse_list("--worth", typed->worths, cli_positive_duration, request->replay.worths_s,
                    error))
        return false;
    if (!forecaster_load(typed->forecast, &request->forecaster, error))
        return false;

    request->replay.forecaster = &request->forecaster;
    return true;
}

static bool parse_lists(const TypedOptions *typed, ReplayOptions *replay, GError **error)
{
    const char *windows = typed->windows ? typed->windows : DEFAULT_WINDOWS;
    const char *epsilons = typed->epsilons ? typed->epsilons : DEFAULT_EPSILONS;

    if (!parse_list("--budget", typed->budgets, cli_positive_duration, replay->budgets_s, error))
        return false;
    if (!parse_list("--window", windows, cli_positive_duration, replay->windows_s, error))
        return false;
    return parse_list("--epsilon", epsilons, cli_amount, replay->epsilons, error);
}

static bool load_rule(ReplayRequest *request, GError **error)
{
    if (!request->rule_path)
        return true;

    request->rule = rule_load(request->rule_path, error);
    if (!request->rule)
        return false;

    request->loading.rule = request->rule;
    request->replay.rule = request->rule;
    return true;
}

bool replay_request_parse(Cli *cli, ReplayRequest *request, GError **error)
{
    TypedOptions typed = {0};
    if (!read_command_line(cli, request, &typed, error))
        return false;

    request->keep = DEFAULT_KEEP;
    request->replay = (ReplayOptions){.windows_s = g_array_new(false, false, sizeof(double)),
                                      .epsilons = g_array_new(false, false, sizeof(double)),
                                      .by_bugs = typed.by_bugs,
                                      .budgets_s = g_array_new(false, false, sizeof(double)),
                                      .worths_s = g_array_new(false, false, sizeof(double))};

    if (!parse_worths(&typed, request, error))
        return false;
    if (!parse_lists(&typed, &request->replay, error))
        return false;
    if (!cli_share("--keep", typed.keep, &request->keep, error))
        return false;
    if (!cpu_cost_parse(&request->cpu_cost, error))
        return false;
    return load_rule(request, error);
}

void replay_request_clear(ReplayRequest *request)
{
    g_clear_pointer(&request->replay.windows_s, g_array_unref);
    g_clear_pointer(&request->replay.epsilons, g_array_unref);
    g_clear_pointer(&request->replay.budgets_s, g_array_unref);
    g_clear_pointer(&request->replay.worths_s, g_array_unref);
    g_clear_pointer(&request->rule, rule_free);
}
