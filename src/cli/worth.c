#include "cli/worth.h"

#include <math.h>

#define DEFAULT_PRICE 0.04
/* Green Algorithms (Lannelongue et al.): 12 W a core, a PUE of 1.56, and the world's mean grid. */
#define DEFAULT_WATTS 18.7
#define DEFAULT_CARBON 475

/* With two digits that count, and no exponent. */
static ShortText amount_text(double amount)
{
    ShortText text;
    int decimals = amount > 0 ? (int)CLAMP(1 - floor(log10(amount)), 0, 6) : 0;
    double scale = pow(10, decimals);

    g_snprintf(text.text, sizeof text.text, "%.15g", round(amount * scale) / scale);
    if (strchr(text.text, 'e'))
        g_snprintf(text.text, sizeof text.text, "%.*f", decimals, amount);
    return text;
}

ShortText cpu_time_text(double seconds)
{
    const char *unit = "second";
    double amount = seconds;
    if (seconds >= 3600) {
        unit = "hour";
        amount = seconds / 3600;
    } else if (seconds >= 120) {
        unit = "minute";
        amount = seconds / 60;
    }

    ShortText number = amount_text(amount), text;
    g_snprintf(text.text, sizeof text.text, "%s CPU %s%s", number.text, unit,
               g_str_equal(number.text, "1") ? "" : "s");
    return text;
}

char *forecast_sentence(const Forecast *f)
{
    return g_strdup_printf("Another %s: %s new bugs expected (%.0f to %.0f). The chance of any is "
                           "%.0f%%, and one now costs about %s.",
                           cpu_time_text(f->ahead_s).text, amount_text(f->expected_bugs).text,
                           f->low, f->high, 100 * f->chance_of_bug,
                           cpu_time_text(f->next_bug_s).text);
}

bool tariff_parse(Tariff *t, GError **error)
{
    t->price = DEFAULT_PRICE;
    t->watts = DEFAULT_WATTS;
    t->carbon = DEFAULT_CARBON;
    return cli_amount("--price", t->price_text, &t->price, error) &&
           cli_amount("--watts", t->watts_text, &t->watts, error) &&
           cli_amount("--carbon", t->carbon_text, &t->carbon, error);
}

char *tariff_saving_text(const Tariff *t, double cpu_s)
{
    double hours = cpu_s / 3600, grams = hours * t->watts / 1000 * t->carbon;
    bool in_kilograms = grams >= 1000;

    return g_strdup_printf(
        "%s, $%.2f and %s %s CO2e (at $%g a CPU hour, %g W a core and %g g CO2e a kWh)",
        cpu_time_text(cpu_s).text, hours * t->price,
        amount_text(in_kilograms ? grams / 1000 : grams).text, in_kilograms ? "kg" : "g", t->price,
        t->watts, t->carbon);
}
