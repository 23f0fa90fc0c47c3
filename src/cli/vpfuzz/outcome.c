#include "cli/vpfuzz/outcome.h"

#include "cli/vpfuzz/commands.h"
#include "fuzz/bugs/verdict.h"
#include "fuzz/engine/last_words.h"

#define FOUND_STATUS 3

bool fail_on_parse(const char *list, unsigned *fail_on, GError **error)
{
    if (!list)
        return true;

    /* An empty list would split into no words at all, and so pass. */
    g_auto(GStrv) words = g_strsplit(*list ? list : ",", ",", -1);
    for (char **word = words; *word; word++) {
        size_t bit;
        if (!cli_choice("--fail-on", g_strstrip(*word), FAIL_ON_WORDS, &bit, error))
            return false;
        *fail_on |= 1U << bit;
    }
    return true;
}

void fail_on_apply(Cli *cli, const json_t *status, unsigned fail_on)
{
    g_auto(GStrv) words = g_strsplit(FAIL_ON_WORDS, " ", -1);
    unsigned failures = verdict_failures(status) & fail_on;

    for (size_t bit = 0; words[bit]; bit++) {
        if (!(failures & (1U << bit)))
            continue;

        cli_say(cli, "Exit status %d, because of --fail-on %s", FOUND_STATUS, words[bit]);
        cli->status = FOUND_STATUS;
    }
}

static bool check_inputs_ran(const json_t *result, GError **error)
{
    const char *reason = json_text_at(result, "reason");
    const char *log = json_text_at(result, "log");
    if (!*log || json_number_at(result, "own_inputs") > 0)
        return true;
    if (!text_is_one_of(reason, "fuzzer_exited stalled"))
        return true;

    if (g_str_equal(reason, "stalled"))
        return fail(
            error,
            "no input was seen to run. Does the command start AFL++, libFuzzer or honggfuzz, or a "
            "program built with vpfuzz cc? If it starts slowly, pass a longer --stall. See %s",
            log);

    /* A crash can end the first input before it is counted. */
    if (json_is_true(json_at(result, "has_own_findings")))
        return true;

    g_autofree char *words = last_words(log);
    return fail(error,
                "the fuzzer ended with status %.0f before an input was seen to run; %s says: %s",
                json_number_at(result, "fuzzer_status"), log, words);
}

static void show_summary(Cli *cli, const json_t *result)
{
    const char *reason = json_text_at(result, "reason");
    bool others_go_on = json_is_true(json_at(result, "others_go_on"));
    if (json_at(result, "elapsed_s"))
        status_show_headline(cli, result);
    cli_say(cli, "Stopped: %s%s", reason,
            others_go_on ? "; other instances are still at work" : status_advice(reason));

    if (g_str_equal(reason, "fuzzer_exited")) {
        g_autofree char *words = last_words(json_text_at(result, "log"));
        cli_say(cli, "The fuzzer ended with status %.0f: %s",
                json_number_at(result, "fuzzer_status"), words);
    }

    if (json_at(result, "elapsed_s"))
        status_show(cli, result, cli->output);
    else
        verdict_show(cli, result, cli->output);
    cli_note(cli, "Wrote %s", cli->output);
}

static bool check_has_run(const json_t *result, const GError *cause, GError **error)
{
    if (cause)
        return fail(error, "%s", cause->message);
    return check_inputs_ran(result, error);
}

/* Fails for a run whose summary must not be taken as the last word. */
static bool check_is_conclusive(const json_t *result, unsigned fail_on, GError **error)
{
    if (g_str_equal(json_text_at(result, "reason"), "stalled"))
        return fail(error,
                    "the fuzzer stalled: it ran no more inputs, so this is no saturation; see %s",
                    json_text_at(result, "log"));

    bool has_pending = json_number_at(result, "pending") > 0;
    bool others_go_on = json_is_true(json_at(result, "others_go_on"));
    if ((fail_on & FAIL_ON_NEW) && has_pending && !others_go_on)
        return fail(error, "some crashes are not yet replayed, so they may be new bugs; run the "
                           "same command again");
    return true;
}

bool outcome_report(Cli *cli, const json_t *result, const GError *cause, unsigned fail_on,
                    GError **error)
{
    cli->status_folder = cli->output;
    if (!check_has_run(result, cause, error)) {
        verdict_show(cli, result, cli->output);
        fail_on_apply(cli, result, fail_on);
        return false;
    }

    show_summary(cli, result);
    fail_on_apply(cli, result, fail_on);
    return check_is_conclusive(result, fail_on, error);
}
