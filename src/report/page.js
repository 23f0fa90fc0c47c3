// A click on a header sorts its table: right-aligned columns as numbers, the others as text.

function compareCells(a, b, isNumeric) {
    if (isNumeric)
        return (parseFloat(a.textContent) || 0) - (parseFloat(b.textContent) || 0);
    return a.textContent.localeCompare(b.textContent);
}

function sortByColumn(header) {
    const isAscending = header.ariaSort !== "ascending";
    for (const other of header.parentNode.cells)
        other.ariaSort = null;
    header.ariaSort = isAscending ? "ascending" : "descending";

    const body = header.closest("table").tBodies[0];
    const column = header.cellIndex;
    const isNumeric = header.className === "r";
    const sign = isAscending ? 1 : -1;
    const rows = [...body.rows];
    rows.sort((a, b) => sign * compareCells(a.cells[column], b.cells[column], isNumeric));

    // One at a time, since a large table has more rows than a call takes arguments.
    body.replaceChildren();
    for (const row of rows)
        body.append(row);
}

for (const header of document.querySelectorAll("th"))
    header.onclick = () => sortByColumn(header);
