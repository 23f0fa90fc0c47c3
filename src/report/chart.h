/* Small SVG charts for a page. */
#pragma once

#include "report/page.h"

typedef struct {
    double x, y;
} Point;

typedef struct {
    const char *title, *x_label, *y_label;
    Point low, high;        /* the ranges of the axes */
    GString *page, *legend; /* set by chart_begin */
} Chart;

void chart_begin(Chart *chart, GString *page);
/* Colours are numbered from 0; negative ones are greys, for baselines.
 * `name` goes into the legend, unless it is NULL. */
void chart_line(Chart *chart, const char *name, int colour, const GArray *points);
/* `outline` goes round the area. */
void chart_band(Chart *chart, int colour, const GArray *outline);
/* `label` stands beside the dot and may be NULL; `tip` shows on hovering. */
void chart_dot(Chart *chart, int colour, Point at, const char *label, const char *tip);
/* Explains the dots of a colour in the legend. */
void chart_legend_dot(Chart *chart, const char *name, int colour);
void chart_end(Chart *chart);

/* Horizontal bars, for shares of a whole. */
void chart_bars(GString *page, const char *title, const char *axis_label, const GPtrArray *names,
                const double *shares);

GArray *points_new(void);
void points_add(GArray *points, double x, double y);
