"""Long calls and tables of text, made to fit: calls wrap, and on a phone rows become lists."""

import copy
import re

from bs4 import Tag

LONG_CALL = 20  # characters
PHONE_COLUMNS = 3  # of which a long call takes two


def make_flexible(block: Tag) -> None:
    for call in _long_calls(block):
        _let_wrap(call)
    for table in block.select("table:not(.dataframe)"):
        headings = table.select("thead th")
        if len(headings) + bool(_long_calls(table)) > PHONE_COLUMNS:
            table["class"] = "stacks"
            for row in table.select("tbody tr"):
                _label_cells(row, headings)


def _long_calls(block: Tag) -> list[Tag]:
    return [code for code in block("code") if len(code.get_text()) > LONG_CALL]


def _let_wrap(call: Tag) -> None:
    """Allow a break before a name that follows a dot or a bracket."""
    call.string, *rest = re.split(r"(?<=\w{3}[.(])(?=[A-Za-z])", call.get_text())
    for piece in rest:
        call.extend([Tag(name="wbr", can_be_empty_element=True), piece])


def _label_cells(row: Tag, headings: list[Tag]) -> None:
    for cell, heading in zip(row("td"), headings):
        if cell.contents:
            label = copy.copy(heading)
            label.name, label.attrs = "span", {"class": "column"}
            cell.insert(0, label)
