/* Writes the page of vptrain --html: ROC curves, feature importance and the tables of scores. */
#pragma once

#include "cli/vptrain/results.h"

GString *html_page(const Results *results);
