#include "cli/worth.h"

#include <math.h>

#define DEFAULT_PRICE 0.04
/* Green Algorithms (Lannelongue et al.): 12 W a core, a PUE of 1.56, and the world's mean grid. */
#define DEFAULT_WATTS 18.7
#define DEFAULT_CARBON 475

#define MINUTE_S 60
#define HOUR_S 3600
#define MAX_DECIMALS 6

/* Rounded to two significant digits or to a whole number, and without an exponent. */
static ShortText amount_text(double amount)
{
    int decimals = 0;
    if (amount > 0)
        decimals = (int)CLAMP(1 - floor(log10(amount)), 0, MAX_DECIMALS);
    double scale = pow(10, decimals);

    ShortText text;
    g_snprintf(text.text, sizeof text.text, "%.15g", round(amount * scale) / scale);
    if (strchr(text.text, 'e'))
        g_snprintf(text.text, sizeof text.text, "%.*f", decimals, amount);
    return text;
}

ShortText cpu_time_text(double seconds)
{
    const char *unit = "second";
    double amount = seconds;
    if (seconds >= HOUR_S) {
        unit = "hour";
        amount = seconds / HOUR_S;
    } else if (seconds >= 2 * MINUTE_S) {
        unit = "minute";
        amount = seconds / MINUTE_S;
    }

    ShortText number = amount_text(amount);
    ShortText text;
    g_snprintf(text.text, sizeof text.text, "%s CPU %s%s", number.text, unit,
               g_str_equal(number.text, "1") ? "" : "s");
    return text;
}

char *forecast_sentence(const Forecast *forecast)
{
    return g_strdup_printf("Another %s: %s new bugs expected (%.0f to %.0f). The chance of any is "
                           "%.0f%%, and one now costs about %s.",
                           cpu_time_text(forecast->ahead_s).text,
                           amount_text(forecast->expected_bugs).text, forecast->low, forecast->high,
                           100 * forecast->chance_of_bug, cpu_time_text(forecast->next_bug_s).text);
}

bool cpu_cost_parse(CpuCost *cpu_cost, GError **error)
{
    cpu_cost->price = DEFAULT_PRICE;
    cpu_cost->watts = DEFAULT_WATTS;
    cpu_cost->carbon = DEFAULT_CARBON;

    if (!cli_amount("--price", cpu_cost->price_text, &cpu_cost->price, error))
        return false;
    if (!cli_amount("--watts", cpu_cost->watts_text, &cpu_cost->watts, error))
        return false;
    return cli_amount("--carbon", cpu_cost->carbon_text, &cpu_cost->carbon, error);
}

char *cpu_cost_saving_text(const CpuCost *cpu_cost, double cpu_s)
{
    double hours = cpu_s / HOUR_S;
    double kilowatt_hours = hours * cpu_cost->watts / 1000;
    double grams = kilowatt_hours * cpu_cost->carbon;

    bool in_kilograms = grams >= 1000;
    ShortText mass = amount_text(in_kilograms ? grams / 1000 : grams);
    const char *mass_unit = in_kilograms ? "kg" : "g";

    return g_strdup_printf(
        "%s, $%.2f and %s %s CO2e (at $%g a CPU hour, %g W a core and %g g CO2e a kWh)",
        cpu_time_text(cpu_s).text, hours * cpu_cost->price, mass.text, mass_unit, cpu_cost->price,
        cpu_cost->watts, cpu_cost->carbon);
}
