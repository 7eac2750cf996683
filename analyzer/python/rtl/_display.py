"""HTML for a notebook. Every text is escaped."""
from __future__ import annotations

import html
from typing import Any, Iterable, Mapping

MOST_ROWS = 10


def tag(name: str, text: object) -> str:
    return f"<{name}>{html.escape('' if text is None else str(text))}</{name}>"


def table(sheet: Any) -> str:
    """The first rows of a data frame, or of a list of dicts."""
    rows = sheet[:MOST_ROWS] if isinstance(sheet,
                                           list) else sheet.head(MOST_ROWS).to_dict("records")
    lines = [[tag("th", name) for name in rows[0]]] if rows else []
    lines += [[tag("td", f"{cell:.6g}" if isinstance(cell, float) else cell)
               for cell in row.values()]
              for row in rows]
    return ("<table>" + "".join(f"<tr>{''.join(line)}</tr>" for line in lines) + "</table>"
            + (tag("p", f"and {len(sheet) - MOST_ROWS} more") if len(sheet) > MOST_ROWS else ""))


def findings(sheet: Any) -> str:
    rows = sheet if isinstance(sheet, list) else sheet.to_dict("records")
    return "<ol>" + "".join(
        "<li>" + tag("b", f"{row['finding']}: up to {row['percent']:.1f}%")
        + tag("p", f"{row['evidence']} {row['culprit'] if isinstance(row['culprit'], str) else ''}")
        + tag("p", row["advice"]) + "</li>" for row in rows) + "</ol>"


def report(headlines: Iterable[str], sheets: Mapping[str, Any], notes: Iterable[str]) -> str:
    return "".join([
        *(tag("p", line) for line in headlines),
        findings(sheets["findings"]) if "findings" in sheets else "",
        *(f"<details>{tag('summary', f'{name} ({len(sheet)})')}{table(sheet)}</details>"
          for name, sheet in sheets.items() if len(sheet)),
        *(f"<p>{tag('small', note)}</p>" for note in notes)])
