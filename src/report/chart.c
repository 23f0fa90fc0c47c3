#include "report/chart.h"

#include <math.h>

enum {
    WIDTH = 360,
    HEIGHT = 270,
    LEFT = 48,
    RIGHT = 14,
    TOP = 10,
    BOTTOM = 40,
    BAR_STEP = 20,
    BAR_LEFT = 170
};

/* Okabe and Ito's colours, which stay apart for colour-blind readers. */
static const char *colour_code(int colour)
{
    static const char *const colours[] = {"#d55e00", "#0072b2", "#009e73",
                                          "#cc79a7", "#e69f00", "#56b4e9"};
    return colour == -1 ? "#333" : colour < 0 ? "#aaa" : colours[colour % G_N_ELEMENTS(colours)];
}

static Point place(const Chart *chart, Point at)
{
    return (Point){
        LEFT + (at.x - chart->low.x) / (chart->high.x - chart->low.x) * (WIDTH - LEFT - RIGHT),
        HEIGHT - BOTTOM -
            (at.y - chart->low.y) / (chart->high.y - chart->low.y) * (HEIGHT - TOP - BOTTOM)};
}

/* 1, 2 or 5 times a power of ten. */
static double tick_step(double range)
{
    double power = pow(10, floor(log10(range / 6)));
    return power * (range / power <= 6    ? 1
                    : range / power <= 12 ? 2
                    : range / power <= 30 ? 5
                                          : 10);
}

static void draw_axes(const Chart *chart)
{
    Point step = {tick_step(chart->high.x - chart->low.x), tick_step(chart->high.y - chart->low.y)};
    for (long i = lround(ceil(chart->low.x / step.x)); i * step.x <= chart->high.x + step.x / 1e6;
         i++) {
        double x = place(chart, (Point){i * step.x, 0}).x;
        page_markup(chart->page,
                    "<path d=\"M%.1f %dV%d\" stroke=\"%s\"/><text x=\"%.1f\" y=\"%d\" "
                    "text-anchor=\"middle\">%g</text>",
                    x, TOP, HEIGHT - BOTTOM, i ? "#e4e8e5" : "#888", x, HEIGHT - BOTTOM + 15,
                    i * step.x);
    }
    for (long i = lround(ceil(chart->low.y / step.y)); i * step.y <= chart->high.y + step.y / 1e6;
         i++) {
        double y = place(chart, (Point){0, i * step.y}).y;
        page_markup(chart->page,
                    "<path d=\"M%d %.1fH%d\" stroke=\"%s\"/><text x=\"%d\" y=\"%.1f\" "
                    "text-anchor=\"end\">%g</text>",
                    LEFT, y, WIDTH - RIGHT, i ? "#e4e8e5" : "#888", LEFT - 4, y + 4, i * step.y);
    }
    page_markup(
        chart->page,
        "<text x=\"%d\" y=\"%d\" text-anchor=\"middle\">%s</text>"
        "<text transform=\"translate(11 %d)rotate(-90)\" text-anchor=\"middle\">%s</text>\n",
        (LEFT + WIDTH - RIGHT) / 2, HEIGHT - 6, chart->x_label, (TOP + HEIGHT - BOTTOM) / 2,
        chart->y_label);
}

static void begin_figure(GString *page, const char *title, int height)
{
    g_autofree char *printable = text_printable(title);
    page_markup(page,
                "<figure><figcaption>%s</figcaption><svg viewBox=\"0 0 %d %d\" role=\"img\" "
                "aria-label=\"%s\">",
                printable, WIDTH, height, printable);
}

void chart_begin(Chart *chart, GString *page)
{
    chart->page = page;
    chart->key = g_string_new(NULL);
    chart->high.x = chart->high.x > chart->low.x ? chart->high.x : chart->low.x + 1;
    chart->high.y = chart->high.y > chart->low.y ? chart->high.y : chart->low.y + 1;
    begin_figure(page, chart->title, HEIGHT);
    draw_axes(chart);
}

void chart_key(Chart *chart, const char *name, int colour)
{
    page_markup(chart->key, "<span><i style=\"background:%s\"></i>%s</span>", colour_code(colour),
                name);
}

static void append_points(const Chart *chart, const GArray *points)
{
    g_string_append(chart->page, " points=\"");
    for (guint i = 0; i < points->len; i++) {
        Point at = place(chart, g_array_index(points, Point, i));
        if (isfinite(at.x) && isfinite(at.y))
            g_string_append_printf(chart->page, "%.1f,%.1f ", at.x, at.y);
    }
    g_string_append(chart->page, "\"/>\n");
}

void chart_line(Chart *chart, const char *name, int colour, const GArray *points)
{
    page_markup(
        chart->page,
        "<polyline fill=\"none\" stroke-width=\"1.8\" stroke=\"%s\" stroke-dasharray=\"%s\"",
        colour_code(colour), colour < 0 ? "5 3" : "none");
    append_points(chart, points);
    if (name)
        chart_key(chart, name, colour);
}

void chart_band(Chart *chart, int colour, const GArray *outline)
{
    page_markup(chart->page, "<polygon opacity=\".15\" fill=\"%s\"", colour_code(colour));
    append_points(chart, outline);
}

void chart_dot(Chart *chart, int colour, Point at, const char *label, const char *tip)
{
    at = place(chart, at);
    if (!isfinite(at.x) || !isfinite(at.y))
        return;
    page_markup(chart->page,
                "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"3.5\" opacity=\".8\" "
                "fill=\"%s\"><title>%s</title></circle>",
                at.x, at.y, colour_code(colour), tip);
    bool near_right = at.x > WIDTH - 50;
    if (label)
        page_markup(chart->page,
                    "<text x=\"%.1f\" y=\"%.1f\" font-size=\"10\" text-anchor=\"%s\">%s</text>",
                    at.x + (near_right ? -5 : 5), at.y + 11, near_right ? "end" : "start", label);
}

void chart_end(Chart *chart)
{
    g_string_append_printf(chart->page, "</svg><div class=\"key\">%s</div></figure>\n",
                           chart->key->str);
    g_string_free(chart->key, true);
}

void chart_bars(GString *page, const char *title, const GPtrArray *names, const double *shares)
{
    double longest = 1e-9;
    for (guint i = 0; i < names->len; i++)
        longest = MAX(longest, shares[i]);
    begin_figure(page, title, BAR_STEP * (int)names->len + TOP);
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *name = text_printable(names->pdata[i]);
        double length = shares[i] / longest * (WIDTH - BAR_LEFT - 40);
        guint y = TOP + BAR_STEP * i;
        page_markup(page,
                    "<text x=\"%d\" y=\"%u\" text-anchor=\"end\">%s</text><rect x=\"%d\" y=\"%u\" "
                    "width=\"%.1f\" height=\"14\" fill=\"%s\"/>"
                    "<text x=\"%.1f\" y=\"%u\">%.0f%%</text>\n",
                    BAR_LEFT - 6, y + 11, name, BAR_LEFT, y, length, colour_code(2),
                    BAR_LEFT + length + 4, y + 11, 100 * shares[i]);
    }
    g_string_append(page, "</svg></figure>\n");
}

GArray *points_new(void)
{
    return g_array_new(false, false, sizeof(Point));
}

void points_add(GArray *points, double x, double y)
{
    g_array_append_vals(points, &(Point){x, y}, 1);
}
